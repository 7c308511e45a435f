#pragma once

#include <string>

#include "compiler/base/names.h"

namespace sbxc::cli {

enum class CompletingShell { bash, zsh, fish };
constexpr auto names_of(CompletingShell /*tag*/) {
    return spellings("bash", "zsh", "fish");
}

// Made from the flags that the commands declare, so it cannot fall behind them.
std::string completion_script(CompletingShell shell);

}  // namespace sbxc::cli
