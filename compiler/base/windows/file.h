#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "compiler/base/windows/win32.h"

// Small helpers over files. On failure they leave the cause in GetLastError.
namespace sbxc::win32 {

inline constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

enum class Links { follow, stop };  // at the end of the path

// Opens an existing file or directory, and keeps nobody else from it.
Handle open(const Path& path, DWORD access, Links links);
// Where the open file really is, with long names and through no link or substituted drive.
std::optional<Path> final_path(const Handle& file);

[[nodiscard]] bool write_all(HANDLE file, std::string_view bytes);
// What is there, or has arrived; empty at the end.
std::optional<std::string> read_some(HANDLE file);
// To the end, or until there is more than `most`.
std::optional<std::string> read_all(HANDLE file, std::size_t most);

struct ListedFile {
    std::string name;
    DWORD attributes = 0;
    DWORD reparse_tag = 0;
    std::uint64_t id = 0;
};
// Without "." and "..".
std::optional<std::vector<ListedFile>> list_directory(const Handle& directory);

// The security identifier of this process's user, as text.
std::string user_sid();

// Gives a new file or directory to the user alone, whatever its parent would hand down.
class UserOnly {
public:
    enum class Rights { all, read_and_delete };
    explicit UserOnly(Rights rights = Rights::all);
    [[nodiscard]] SECURITY_ATTRIBUTES* attributes() { return &attributes_; }

private:
    std::unique_ptr<void, decltype(&::LocalFree)> descriptor_{nullptr, &::LocalFree};
    SECURITY_ATTRIBUTES attributes_{};
};

// With its parents. Those that it makes are the user's alone.
[[nodiscard]] bool make_directories(const Path& directory);
// The file has its old content or the new, whatever happens. A link there is replaced, not followed.
[[nodiscard]] bool replace_file(const Path& file, std::string_view bytes, SECURITY_ATTRIBUTES* security);

}  // namespace sbxc::win32
