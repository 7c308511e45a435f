#include "backends/os/linux/read_only_files.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <climits>

#include "backends/os/launch.h"
#include "backends/os/linux/capabilities.h"
#include "backends/os/linux/io.h"
#include "backends/os/linux/vfork.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"

namespace sbxc::os {
namespace {

struct OpenStream {
    int number = 0;
    int flags = 0;
    struct stat status{};
    std::string path{};

    [[nodiscard]] bool only_reads() const { return (flags & O_ACCMODE) == O_RDONLY; }
    [[nodiscard]] bool is_seekable() const { return S_ISREG(status.st_mode) || S_ISBLK(status.st_mode); }
};

std::string link_to_stream(int number) {
    return formatted("/proc/self/fd/{}", number);
}

// Nothing for a terminal, which is replaced anyway, and for what has no name on the host, such as a pipe.
std::optional<OpenStream> named_stream(int number) {
    OpenStream stream{number, ::fcntl(number, F_GETFL)};
    if (::fstat(number, &stream.status) != 0 || S_ISSOCK(stream.status.st_mode) || ::isatty(number) != 0 ||
        (stream.status.st_nlink == 0 && S_ISREG(stream.status.st_mode))) {
        return std::nullopt;
    }
    std::array<char, PATH_MAX> target{};
    if (::readlink(link_to_stream(number).c_str(), target.data(), target.size() - 1) < 0)
        throw system_failure("examine the standard streams", errno, "mount /proc");
    stream.path = target.data();
    return stream.path.starts_with('/') ? std::optional(stream) : std::nullopt;
}

Error unsafe_stream(const OpenStream& stream) {
    constexpr std::array names{"input", "output", "error"};
    if (S_ISDIR(stream.status.st_mode)) {
        return {
            errors::launch_failed,
            formatted("standard {} is the directory {}, through which the command could leave the sandbox",
                      names.at(stream.number), stream.path),
            "redirect from a file, or grant the directory with --read"};
    }
    return {errors::launch_failed,
            formatted("standard {} is {}, which the command could change, and which cannot be made read-only",
                      names.at(stream.number), stream.path),
            "use a pipe, as in `cat FILE | sbxc run ...`"};
}

bool is_on_read_only_mount(const std::string& path) {
    struct statvfs system{};
    return ::statvfs(path.c_str(), &system) == 0 && (system.f_flag & ST_RDONLY) != 0;
}

bool enter_own_user_namespace() {
    const auto user = ::geteuid();
    const auto group = ::getegid();
    return ::unshare(CLONE_NEWUSER) == 0 && write_small_file("/proc/self/setgroups", "deny") &&
           write_small_file("/proc/self/uid_map", formatted("{0} {0} 1", user)) &&
           write_small_file("/proc/self/gid_map", formatted("{0} {0} 1", group));
}

// Even root may lack CAP_SYS_ADMIN, as in a container.
bool enter_own_mount_namespace() {
    return (::unshare(CLONE_NEWNS) == 0 || (enter_own_user_namespace() && ::unshare(CLONE_NEWNS) == 0)) &&
           ::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) == 0;
}

bool bind_read_only(const std::string& path) {
    return ::mount(path.c_str(), path.c_str(), nullptr, MS_BIND, nullptr) == 0 && remount(path, MS_RDONLY);
}

bool is_safe_twin(const Descriptor& opened, const OpenStream& stream) {
    struct stat status{};
    if (::fstat(opened.get(), &status) != 0 || !is_on_read_only_mount(link_to_stream(opened.get())))
        return false;
    if (S_ISCHR(status.st_mode))
        return S_ISCHR(stream.status.st_mode) && status.st_rdev == stream.status.st_rdev;
    return status.st_dev == stream.status.st_dev && status.st_ino == stream.status.st_ino;
}

// In a mount namespace of one's own. Empty on failure.
Descriptor reopen_read_only(const OpenStream& stream) {
    const char* const path = stream.path.c_str();
    const bool stays_bound = std::ranges::count(minimal_devices, stream.path) > 0;
    if (!(stays_bound && is_on_read_only_mount(stream.path)) && !bind_read_only(stream.path)) return {};
    Descriptor opened(::open(path, (stream.flags & O_ACCMODE) | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    if (!is_safe_twin(opened, stream) || ::fcntl(opened.get(), F_SETFL, stream.flags) != 0) return {};
    // poll reports the end of a FIFO only to a reader that has seen a writer.
    if (S_ISFIFO(stream.status.st_mode)) Descriptor(::open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC)).reset();
    if (stays_bound) return opened;
    // A read-only mount would still let a disk be opened for writing.
    const bool done = (!stream.only_reads() || remount(stream.path, MS_RDONLY | MS_NODEV)) &&
                      ::umount2(path, MNT_DETACH) == 0;
    return done ? std::move(opened) : Descriptor();
}

// For hosts that give a user namespace to bwrap alone. Empty on failure.
Descriptor copy_in_memory(const OpenStream& stream) {
    constexpr off_t max_bytes = 256 * off_t{limits::mebibyte};
    if (!S_ISREG(stream.status.st_mode) || stream.status.st_size >= max_bytes) return {};
    const Descriptor copy = memory_file({});
    off_t copied = 0;
    ssize_t count = 1;
    while (count > 0 && copied < max_bytes)
        count = ::sendfile(copy.get(), stream.number, &copied, limits::mebibyte);
    return Descriptor(count == 0 ? ::open(link_to_stream(copy.get()).c_str(), O_RDONLY | O_CLOEXEC) : -1);
}

bool needs_protection(const OpenStream& stream, const MountTable& granted) {
    if (!stream.is_seekable()) return false;
    if (!stream.only_reads()) return S_ISBLK(stream.status.st_mode) && is_root();
    const auto link = link_to_stream(stream.number);
    if (S_ISREG(stream.status.st_mode) &&
        (is_on_read_only_mount(link) || granted.can_write_host(Path::posix(stream.path)))) {
        return false;
    }
    return stream.status.st_uid == ::geteuid() || ::access(link.c_str(), W_OK) == 0;
}

}  // namespace

ReadOnlyStreams::ReadOnlyStreams(const MountTable& granted) {
    for (int number = 0; number < std::ssize(reopened_); ++number) {
        const auto stream = named_stream(number);
        if (!stream) continue;
        // All that lies below a directory, and above it, could be opened through it.
        if (S_ISDIR(stream->status.st_mode) || (stream->flags & O_PATH) != 0) throw unsafe_stream(*stream);
        if (!needs_protection(*stream, granted)) continue;
        Descriptor& reopened = reopened_.at(number);
        const auto reopen = [&] {
            if (enter_own_mount_namespace()) reopened = reopen_read_only(*stream);
            return static_cast<bool>(reopened);
        };
        if (!run_in_child(reopen)) reopened = copy_in_memory(*stream);
        if (!reopened) throw unsafe_stream(*stream);
        ::lseek(reopened.get(), ::lseek(number, 0, SEEK_CUR), SEEK_SET);
    }
}

ReadOnlyStreams::~ReadOnlyStreams() {
    for (int number = 0; const auto& reopened : reopened_) {
        if (reopened) ::lseek(number, ::lseek(reopened.get(), 0, SEEK_CUR), SEEK_SET);
        ++number;
    }
}

int ReadOnlyStreams::operator[](int stream) const {
    return reopened_.at(stream) ? reopened_.at(stream).get() : stream;
}

bool is_root() {
    return ::geteuid() == 0;
}

void protect_roots_files(const std::vector<Path>& programs, bool with_devices) {
    if (!enter_own_mount_namespace()) {
        // No longer root: the user namespace was made, and its map refused.
        if (errno == EPERM && !is_root()) throw missing_setfcap();
        throw system_failure("make a mount namespace to protect root's files", errno);
    }
    std::vector<std::string> files;
    if (with_devices) files.assign(minimal_devices.begin(), minimal_devices.end());
    for (const auto& program : programs) files.push_back(program.text());
    for (const auto& file : files) {
        if (!is_on_read_only_mount(file) && !bind_read_only(file) && errno != ENOENT)
            throw system_failure(formatted("make {} read-only", file), errno);
    }
    for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        const auto stream = named_stream(number);
        if (stream && !stream->is_seekable() && ::dup2(reopen_read_only(*stream).get(), number) < 0)
            throw unsafe_stream(*stream);
    }
}

void require_read_only_program(pid_t process) {
    const auto link = formatted("/proc/{}/exe", process);
    errno = 0;
    if (is_on_read_only_mount(link) || errno == ENOENT || errno == ESRCH) return;  // or it has ended
    throw Error(errors::launch_failed,
                "the executor starts another bwrap, whose file a command of root's could change",
                "name that bwrap with --executor, or run sbxc as an ordinary user");
}

bool remount(const std::string& path, unsigned long flags) {
    struct statvfs system{};
    // These have the same bits in statvfs and in mount.
    constexpr unsigned long kept = MS_NOSUID | MS_NODEV | MS_NOEXEC;
    return ::statvfs(path.c_str(), &system) == 0 &&
           ::mount(nullptr, path.c_str(), nullptr, MS_REMOUNT | MS_BIND | flags | (system.f_flag & kept),
                   nullptr) == 0;
}

}  // namespace sbxc::os
