#include "backends/held/linux/entry.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <memory>

#include "backends/os/files.h"
#include "backends/os/linux/io.h"
#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"

namespace sbxc::held {
namespace {

std::string name_in_proc(const Descriptor& file) {
    return formatted("/proc/self/fd/{}", file.get());
}

// Runs a system call, and after EACCES once more with these permissions added to the mode of `entry`.
template <typename Call>
int as_owner(const Descriptor& entry, mode_t permissions, const Call& call) {
    int result = call();
    struct stat status{};
    if (result >= 0 || errno != EACCES || ::fstat(entry.get(), &status) != 0 ||
        ::chmod(name_in_proc(entry).c_str(), status.st_mode | permissions) != 0)
        return result;
    result = call();
    const int cause = errno;
    ::chmod(name_in_proc(entry).c_str(), status.st_mode);
    errno = cause;
    return result;
}

Descriptor open_parent(const Path& path) {
    return os::open_without_links(path.parent(), O_PATH | O_DIRECTORY);
}

Descriptor made_parent(const Path& path) {
    Descriptor parent = open_parent(path);
    if (!parent && errno == ENOENT) {
        const Descriptor above = made_parent(path.parent());
        const std::string name(path.parent().name());
        as_owner(above, S_IRWXU, [&] { return ::mkdirat(above.get(), name.c_str(), ACCESSPERMS); });
        parent = open_parent(path);
    }
    if (parent) return parent;
    throw system_failure("write " + path.text(), errno,
                         errno == ELOOP ? "a symbolic link is on the way there: remove it" : "");
}

void fill(const Descriptor& file, const Content& content, Durability durability, const Path& path) {
    bool written = static_cast<bool>(file);
    off_t size = 0;
    content.read([&](std::string_view piece) {
        size += std::ssize(piece);
        const bool is_hole = piece.find_first_not_of('\0') == std::string_view::npos;
        written = written &&
                  (is_hole ? ::lseek(file.get(), size, SEEK_SET) >= 0 : os::write_all(file.get(), piece));
    });
    if (!written || ::ftruncate(file.get(), size) != 0 || ::fchmod(file.get(), content.mode) != 0 ||
        (durability == Durability::synced && ::fsync(file.get()) != 0))
        throw system_failure("write " + path.text(), errno);
}

// Returns errno, or 0. The lease ends with the descriptor. If a writer comes first, the kernel sends SIGURG,
// which does nothing.
int try_read_lease(const Path& file) {
    const Descriptor opened = os::open_without_links(file, O_RDONLY | O_NONBLOCK);
    const bool is_leased =
        ::fcntl(opened.get(), F_SETSIG, SIGURG) == 0 && ::fcntl(opened.get(), F_SETLEASE, F_RDLCK) == 0;
    return is_leased ? 0 : errno;
}

}  // namespace

std::optional<Content> content_of(const Descriptor& entry) {
    struct stat status{};
    if (::fstat(entry.get(), &status) != 0) return std::nullopt;
    if (S_ISLNK(status.st_mode)) {
        std::array<char, PATH_MAX> text{};
        if (::readlinkat(entry.get(), "", text.data(), text.size() - 1) < 0) return std::nullopt;
        return Content::of_text(text.data(), ACCESSPERMS, true);
    }
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    const auto file = std::make_shared<Descriptor>(
        as_owner(entry, S_IRUSR, [&] { return ::open(name_in_proc(entry).c_str(), O_RDONLY | O_CLOEXEC); }));
    if (!*file) return std::nullopt;
    // Only as far as it reaches now, since a command may keep it growing.
    const auto read = [file, size = status.st_size](const Content::Sink& sink) {
        std::string buffer(std::min<std::size_t>(size, 64 * limits::kibibyte), '\0');
        for (off_t at = 0; at < size;) {
            const auto count =
                ::pread(file->get(), buffer.data(), std::min<std::size_t>(buffer.size(), size - at), at);
            if (count < 0) throw system_failure("read a file", errno);
            if (count == 0) break;
            sink({buffer.data(), static_cast<std::size_t>(count)});
            at += count;
        }
    };
    return Content{
        false,
        status.st_mode & ACCESSPERMS,
        static_cast<std::uint64_t>(status.st_size),
        read,
        static_cast<std::uint64_t>(std::max<off_t>(status.st_size - status.st_blocks * S_BLKSIZE, 0)),
        status.st_nlink > 1};
}

std::optional<Content> open_entry(const Path& path) {
    const Descriptor parent = open_parent(path);
    const std::string name(path.name());
    return content_of(Descriptor(as_owner(parent, S_IXUSR, [&] {
        return ::openat(parent.get(), name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
    })));
}

void write_entry(const Path& path, const Content& content, Durability durability) {
    const Descriptor parent = made_parent(path);
    const std::string name(path.name());
    const std::string draft = ".sbxc-" + os::random_hex(8);
    const auto in_parent = [&](const auto& call) { return as_owner(parent, S_IRWXU, call); };
    try {
        if (!content.is_link) {
            constexpr int flags = O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC;
            fill(Descriptor(in_parent([&] { return ::openat(parent.get(), draft.c_str(), flags, S_IRUSR); })),
                 content, durability, path);
        } else if (in_parent([&] {
                       return ::symlinkat(content.text().c_str(), parent.get(), draft.c_str());
                   }) != 0) {
            throw system_failure("write " + path.text(), errno);
        }
        if (in_parent([&] { return ::renameat(parent.get(), draft.c_str(), parent.get(), name.c_str()); }) !=
            0)
            throw system_failure("write " + path.text(), errno);
    } catch (const Error&) {
        in_parent([&] { return ::unlinkat(parent.get(), draft.c_str(), 0); });
        throw;
    }
}

// One write, padded with empty lines, so that no reader sees the new text followed by a rest of the old.
void overwrite_text(const Path& path, std::string text) {
    const Descriptor file = os::open_without_links(path, O_WRONLY | O_NONBLOCK);
    const auto size = static_cast<off_t>(text.size());
    struct stat status{};
    if (::fstat(file.get(), &status) != 0) throw system_failure("write " + path.text(), errno);
    text.resize(std::max(size, status.st_size), '\n');
    // Space is claimed first, since a full disk must not leave half of the text.
    if ((size > status.st_size && ::fallocate(file.get(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
         errno != EOPNOTSUPP) ||
        !os::write_all(file.get(), text) || ::ftruncate(file.get(), size) != 0)
        throw system_failure("write " + path.text(), errno);
}

bool remove_entry(const Path& path) {
    const Descriptor parent = open_parent(path);
    const std::string name(path.name());
    const auto remove = [&] {
        const int result = ::unlinkat(parent.get(), name.c_str(), 0);
        return result != 0 && errno == EISDIR ? ::unlinkat(parent.get(), name.c_str(), AT_REMOVEDIR) : result;
    };
    return (parent && as_owner(parent, S_IRWXU, remove) == 0) || errno == ENOENT;
}

void rename_aside(const Path& path, const Path& aside) {
    const Descriptor parent = open_parent(path);
    const std::string name(path.name());
    const std::string new_name(aside.name());
    const auto rename = [&] {
        return ::renameat(parent.get(), name.c_str(), parent.get(), new_name.c_str());
    };
    if (!parent || as_owner(parent, S_IRWXU, rename) != 0) throw system_failure("move " + path.text(), errno);
}

std::function<void()> allow_listing(const Path& directory) {
    const auto opened = std::make_shared<Descriptor>(os::open_without_links(directory, O_PATH | O_DIRECTORY));
    struct stat status{};
    if (::fstat(opened->get(), &status) != 0 ||
        ::chmod(name_in_proc(*opened).c_str(), status.st_mode | S_IRUSR | S_IXUSR) != 0)
        return {};
    // By path again, since a command may have shut more directories than there are descriptors.
    return [directory, mode = status.st_mode] {
        if (const Descriptor again = os::open_without_links(directory, O_PATH | O_DIRECTORY))
            ::chmod(name_in_proc(again).c_str(), mode);
    };
}

bool is_closed_for_writing(const Path& file) {
    return try_read_lease(file) == 0;
}

bool is_open_for_writing(const Path& file) {
    return try_read_lease(file) == EAGAIN;
}

std::optional<std::int64_t> birth_time(const Path& path) {
    struct statx status{};
    if (::statx(AT_FDCWD, path.text().c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) != 0 ||
        (status.stx_mask & STATX_BTIME) == 0)
        return std::nullopt;
    return status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec;
}

}  // namespace sbxc::held
