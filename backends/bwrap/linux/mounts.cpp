#include "backends/bwrap/linux/mounts.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "backends/os/linux/io.h"
#include "backends/os/linux/read_only_files.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"

namespace sbxc::bwrap {
namespace {

std::string name_in_proc(const Descriptor& file) {
    return formatted("self/fd/{}", file.get());
}

// Older C libraries have none of these, nor the calls that take them.
constexpr int at_recursive = 0x8000;          // AT_RECURSIVE
constexpr int open_tree_clone = 1;            // OPEN_TREE_CLONE
constexpr int move_mount_empty_paths = 0x44;  // MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH

// The same bits in mount and in mount_setattr.
constexpr unsigned long nosuid_nodev = MS_NOSUID | MS_NODEV;
constexpr unsigned long read_only = MS_RDONLY | nosuid_nodev;

bool restrict_mount(const Descriptor& mount, std::uint64_t attributes, int flags) {
    const std::array<std::uint64_t, 4> change{attributes, 0, 0, 0};
    return ::syscall(SYS_mount_setattr, mount.get(), "", AT_EMPTY_PATH | flags, change.data(),
                     sizeof change) == 0;
}

bool make_read_only(const Path& path) {
    const Descriptor mounted = os::open_without_links(path, O_PATH);
    if (restrict_mount(mounted, read_only, at_recursive)) return true;
    if (has_mount_setattr()) return false;
    struct statvfs system{};
    if (::fstatvfs(mounted.get(), &system) != 0) return false;
    const unsigned long locked = (system.f_flag & ST_NOEXEC) != 0 ? MS_NOEXEC : 0;
    return ::mount(nullptr, name_in_proc(mounted).c_str(), nullptr, MS_REMOUNT | MS_BIND | read_only | locked,
                   nullptr) == 0;
}

}  // namespace

bool mount_over(const Path& path, MountKind kind, const std::optional<Path>& source) {
    const Descriptor covered = os::open_without_links(path, O_PATH);
    struct stat status{};
    if (!covered || ::fstat(covered.get(), &status) != 0) return false;
    const std::string target = name_in_proc(covered);
    const bool hides = Mount{kind}.hides();
    if (hides && S_ISDIR(status.st_mode))
        return ::mount("tmpfs", target.c_str(), "tmpfs", read_only, "mode=755") == 0;
    std::string shown = source ? source->text() : target;
    if (hides && !source) shown = "/dev/null";
    return ::mount(shown.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0 &&
           (kind == MountKind::write || (hides && source) || make_read_only(path));
}

bool mount_tmpfs(const Path& path, std::string_view mode) {
    const Descriptor place = os::open_without_links(path, O_PATH);
    return ::mount("tmpfs", name_in_proc(place).c_str(), "tmpfs", nosuid_nodev,
                   formatted("mode={}", mode).c_str()) == 0;
}

// Nothing but this process can reach the new tmpfs, so plain paths are safe in it.
bool mount_minimal_dev(const std::map<Path, Descriptor>& nodes) {
    constexpr auto links = std::to_array<std::pair<const char*, const char*>>({
        {"/dev/stdin", "/proc/self/fd/0"},
        {"/dev/stdout", "/proc/self/fd/1"},
        {"/dev/stderr", "/proc/self/fd/2"},
        {"/dev/fd", "/proc/self/fd"},
        {"/dev/core", "/proc/kcore"},
        {"/dev/ptmx", "pts/ptmx"},
    });
    const auto add_node = [&nodes](std::string_view name) {
        const Path path = Path::posix(name);
        return ::mknod(path.text().c_str(), S_IFREG | 0444, 0) == 0 && attach_tree(nodes.at(path), path);
    };
    const auto make_symlink = [](const auto& link) { return ::symlink(link.second, link.first) == 0; };
    return mount_tmpfs(Path::posix("/dev"), "0755") && std::ranges::all_of(os::minimal_devices, add_node) &&
           std::ranges::all_of(links, make_symlink) && ::mkdir("/dev/shm", 0755) == 0 &&
           ::mkdir("/dev/pts", 0755) == 0 &&
           ::mount("devpts", "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC,
                   "newinstance,ptmxmode=0666,mode=620") == 0;
}

bool has_mount_setattr() {
    // A structure of no size is refused before privileges are looked at.
    return ::syscall(SYS_mount_setattr, -1, "", 0, nullptr, 0) != 0 && errno == EINVAL;
}

Descriptor copy_tree(const Path& source, MountKind kind) {
    const Descriptor opened = os::open_without_links(source, O_PATH);
    Descriptor tree(static_cast<int>(::syscall(SYS_open_tree, opened.get(), "",
                                               open_tree_clone | at_recursive | AT_EMPTY_PATH | O_CLOEXEC)));
    std::uint64_t attributes = kind == MountKind::write ? nosuid_nodev : read_only;
    // Root could otherwise change the mode of the host's node.
    if (kind == MountKind::device) attributes = os::is_root() ? MS_NOSUID | MS_RDONLY : MS_NOSUID;
    return tree && restrict_mount(tree, attributes, at_recursive) ? std::move(tree) : Descriptor();
}

bool rewrite_nameless_file(const Path& path, const Descriptor& file) {
    const Descriptor copy = copy_tree(path, MountKind::write);
    const std::array<std::uint64_t, 4> writable{0, MS_RDONLY, 0, 0};
    struct stat status{};
    struct statfs system{};
    if (::fstat(copy.get(), &status) != 0 || status.st_nlink != 0 || ::fstatfs(copy.get(), &system) != 0 ||
        system.f_type != TMPFS_MAGIC ||
        ::syscall(SYS_mount_setattr, copy.get(), "", AT_EMPTY_PATH, writable.data(), sizeof writable) != 0)
        return false;
    const Descriptor source(::open(name_in_proc(file).c_str(), O_RDONLY | O_CLOEXEC));
    const Descriptor target(::open(name_in_proc(copy).c_str(), O_WRONLY | O_CLOEXEC));
    const auto bytes = os::read_all(source.get(), limits::document_bytes);
    return bytes && os::write_all(target.get(), *bytes) && ::ftruncate(target.get(), std::ssize(*bytes)) == 0;
}

bool attach_tree(const Descriptor& tree, const Path& path) {
    const Descriptor place = os::open_without_links(path, O_PATH);
    return ::syscall(SYS_move_mount, tree.get(), "", place.get(), "", move_mount_empty_paths) == 0;
}

// A bind mount has the flags of its source, which saves a call for each.
bool seal_global_entries(const Path& proc) {
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(proc.text().c_str()), ::closedir);
    if (!listing || !os::remount(proc.text(), MS_RDONLY)) return false;
    while (const dirent* entry = ::readdir(listing.get())) {
        const std::string_view name = entry->d_name;
        if (entry->d_type == DT_LNK || name.find_first_not_of(".0123456789") == std::string_view::npos)
            continue;
        const std::string path = (proc / name).text();
        if (::mount(path.c_str(), path.c_str(), nullptr, MS_BIND, nullptr) != 0) return false;
    }
    return os::remount(proc.text(), 0);
}

bool seal_root() {
    return restrict_mount(os::open_without_links(Path(), O_PATH), read_only, 0);
}

}  // namespace sbxc::bwrap
