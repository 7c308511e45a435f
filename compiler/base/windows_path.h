#pragma once

#include <optional>
#include <string>
#include <string_view>

// The lexical rules of Windows names, for Path.
namespace sbxc {

struct NormalWindowsPath {
    std::string text;
    std::size_t root_length;  // of `C:\` or `\\server\share`
};

// Takes drive, UNC, verbatim (`\\?\C:\x`) and Git Bash (`/c/x`) forms, and gives each file one spelling:
// a stream's name is dropped, as are the trailing dots and spaces that Windows drops.
// Nothing if the text is not absolute, or names a device, or something that only a verbatim path can reach.
std::optional<NormalWindowsPath> normalize_windows_path(std::string_view text);

// `text` as seen from the normal path `directory`. Nothing if that depends on more than the directory.
std::optional<std::string> join_windows_path(std::string_view directory, std::string_view text);

// Whether one component means, in an ordinary path, the file of exactly that name.
bool is_plain_windows_name(std::string_view name);

// Equal for names that differ only in case. Keeps the length in bytes.
std::string fold_windows_case(std::string_view text);

// A Windows program's name in lower case, without its folder and `.exe`.
std::string windows_program_name(std::string_view program);

}  // namespace sbxc
