#pragma once

#include <span>
#include <string>

#include "cli/command.h"
#include "cli/output.h"

namespace sbxc::cli {

// The flag that every subcommand takes.
void declare_error_format(Flags& flags, ErrorFormat& format);

// Hands the arguments to the command's flags. False if they asked for help, which is then printed.
bool parse_arguments(std::string_view name, Command& command, std::span<const std::string> arguments);

std::string_view version();

}  // namespace sbxc::cli
