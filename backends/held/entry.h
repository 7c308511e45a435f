#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "compiler/base/path.h"

// Reads, writes and removes files in places that a command can change at the same time. No call follows a
// link, at the end of its path or on the way. A mode that shuts the owner out is lifted for the call.
namespace sbxc::held {

// A regular file's bytes, or a link's text.
struct Content {
    using Sink = std::function<void(std::string_view piece)>;

    bool is_link = false;
    unsigned mode = 0644;
    std::uint64_t size = 0;
    std::function<void(const Sink&)> read;  // from the start each time
    std::uint64_t holes = 0;                // how much of `size` takes no space on the disk
    bool has_other_names = false;

    static Content of_text(std::string text, unsigned mode, bool is_link = false);
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string sha256() const;
};

// A sparse file can claim any size. Nothing longer than this is compared, or copied while the host is at
// risk.
inline constexpr std::uint64_t max_obeyed_bytes = 256ULL << 20U;

// Nothing if neither a regular file nor a link is there.
std::optional<Content> open_entry(const Path& path);

// Makes missing parents. The entry appears whole or not at all, and replaces any file or link.
enum class Durability { synced, cached };
void write_entry(const Path& path, const Content& content, Durability durability = Durability::synced);

// Removes a file, a link or an empty directory. False if it is still there.
bool remove_entry(const Path& path);

// A new name that no tool looks for.
std::string name_aside(std::string_view name);
// `aside` lies in the same directory.
void rename_aside(const Path& path, const Path& aside);

// Lets the owner list the directory. Returns what undoes that, or nothing if the user is not the owner.
std::function<void()> allow_listing(const Path& directory);

// False if some process has the file open for writing, or the kernel does not say.
bool is_closed_for_writing(const Path& file);
// False if no process has, or the kernel does not say.
bool is_open_for_writing(const Path& file);

// When the file was created, in nanoseconds since 1970. No program can set this time.
std::optional<std::int64_t> birth_time(const Path& path);

}  // namespace sbxc::held
