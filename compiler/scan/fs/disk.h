#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/scan/fs/entries.h"
#include "compiler/scan/scan.h"

namespace sbxc {

// One state of one file. Times are nanoseconds on the clock of Disk::now.
struct FileVersion {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;
    std::int64_t changed = 0;  // ctime, which no program can set

    bool operator==(const FileVersion&) const = default;
};

struct FileStatus {
    EntryKind kind = EntryKind::absent;
    FileVersion version{};
    std::uint64_t size = 0;
    std::uint64_t link_count = 1;  // hard links
    bool executable = false;
    bool is_private = false;  // the user owns it, and nobody else may write to it
};

struct DirectoryContent {
    FileVersion version{};        // taken before the entries were read
    bool reliable_times = false;  // on this file system, every change of the entries changes the version
    std::string entries{};        // made by append_entry, without "." and ".."
};

// Where a system keeps its own things. The paths may be absent, and may pass through links.
struct SystemLayout {
    std::optional<Path> home{};
    std::vector<Path> directories{};  // and files, which every command may read
    std::vector<Path> shells{};       // the best first; if none exists, bash and sh are looked up in PATH
    Variables environment{};          // that every process needs. PATH here stands in for a missing one
    std::vector<Path> kernel_directories{};  // real paths such as /proc, which are never walked
    std::vector<Path> local_programs{};      // directories of the system whose links may lead out of it
};

// All that the scan does to a host. No call follows a link at the end of its path, blocks on a FIFO or
// throws for what it finds. `status` and `list` are called from several threads at once.
class Disk {
public:
    using Sink = std::function<bool(std::string_view piece)>;  // returns whether it wants more

    Disk() = default;
    Disk(const Disk&) = delete;
    Disk& operator=(const Disk&) = delete;
    virtual ~Disk() = default;

    [[nodiscard]] virtual Platform platform() const = 0;
    virtual SystemLayout layout(const Variables& environment) = 0;
    virtual Path current_directory() = 0;
    virtual std::int64_t now() = 0;
    // The clock that file times come from. It may lag behind now() by a tick of the kernel.
    virtual std::int64_t file_clock() { return now(); }
    // Differs between users who may list different directories.
    virtual std::string user() = 0;

    virtual FileStatus status(const Path& path) = 0;
    virtual bool is_readable(const Path& path) = 0;
    // Nothing unless the directory can be both listed and entered.
    virtual std::optional<DirectoryContent> list(const Path& directory) = 0;
    // The text of a link, absolute or relative to the link's directory.
    virtual std::optional<std::string> link_text(const Path& link) = 0;
    // False unless it is a regular file, and was read to its end or as far as the sink wanted.
    virtual bool read(const Path& file, const Sink& sink) = 0;
    // At most `count` bytes of a regular file; none if it cannot be read.
    virtual std::string read_part(const Path& file, std::uint64_t offset, std::size_t count) = 0;
    // An existing path with its last name as the directory lists it, where a file has aliases (PROGRA~1).
    virtual Path listed_name(const Path& path) { return path; }

    // For the cache alone, so failure is silent. Writes atomically, for the user only, making directories.
    virtual void replace(const Path& file, std::span<const std::string_view> pieces) = 0;
    virtual void remove(const Path& file) = 0;
};

// Defined in linux/ and in windows/.
std::unique_ptr<Disk> make_host_disk();

}  // namespace sbxc
