#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// A Windows process gets one string, and most split it as CommandLineToArgvW does.
namespace sbxc {

// The first word is the program. It has no escapes, so it must not hold a quote.
std::string join_windows_arguments(std::span<const std::string> argv);

std::vector<std::string> split_windows_arguments(std::string_view line);

}  // namespace sbxc
