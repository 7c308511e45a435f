#include "backends/held/entry.h"

#include <filesystem>
#include <fstream>

#include "backends/os/files.h"
#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/native_path.h"

// On Windows sbxc handles these files only once the sandbox has ended. A sandbox there cannot create a
// symbolic link, and the scan reports files by their real paths.
namespace sbxc::held {
namespace {

Error cannot(std::string_view action, const Path& path) {
    return {errors::io, formatted("cannot {} {}", action, path.text()), "check its permissions"};
}

}  // namespace

std::optional<Content> open_entry(const Path& path) {
    std::error_code failure;
    if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(to_native(path.text()), failure)))
        return std::nullopt;
    const auto read = [path](const Content::Sink& sink) {
        std::ifstream file(to_native(path.text()), std::ios::binary);
        std::string buffer(64 * limits::kibibyte, '\0');
        while (file.read(buffer.data(), std::ssize(buffer)) || file.gcount() > 0)
            sink({buffer.data(), static_cast<std::size_t>(file.gcount())});
        if (!file.eof()) throw cannot("read", path);
    };
    return Content{.size = std::filesystem::file_size(to_native(path.text()), failure), .read = read};
}

void write_entry(const Path& path, const Content& content, Durability /*durability*/) {
    if (content.is_link) throw cannot("create the link", path);
    os::make_private_directories(path.parent());
    os::write_atomically(path.text(), content.text());
}

bool remove_entry(const Path& path) {
    std::error_code failure;
    std::filesystem::remove(to_native(path.text()), failure);
    return !failure;
}

void rename_aside(const Path& path, const Path& aside) {
    std::error_code failure;
    std::filesystem::rename(to_native(path.text()), to_native(aside.text()), failure);
    if (failure) throw cannot("move", path);
}

std::function<void()> allow_listing(const Path& /*directory*/) {
    return {};
}

bool is_closed_for_writing(const Path& /*file*/) {
    return false;
}

bool is_open_for_writing(const Path& /*file*/) {
    return false;
}

// A program can set a file's creation time on Windows.
std::optional<std::int64_t> birth_time(const Path& /*path*/) {
    return std::nullopt;
}

}  // namespace sbxc::held
