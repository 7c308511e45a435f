#include "backends/bwrap/posix/mounts.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>

#include <array>
#include <cstdint>

#include "backends/host/posix/io.h"
#include "compiler/base/format.h"

namespace sbxc::bwrap {
namespace {

std::string name_in_proc(const Descriptor& file) {
    return formatted("self/fd/{}", file.get());
}

// Older C libraries have neither mount_setattr nor its structure.
long set_mount_attributes(int mount, std::uint64_t attributes) {
    constexpr int recursive = 0x8000;
    const std::array<std::uint64_t, 4> change{attributes, 0, 0, 0};
    return ::syscall(SYS_mount_setattr, mount, "", AT_EMPTY_PATH | recursive, change.data(), sizeof change);
}

bool seal(const Path& path) {
    constexpr unsigned long sealed = MS_RDONLY | MS_NOSUID | MS_NODEV;  // the same bits in both calls
    const Descriptor mounted = host::open_without_links(path, O_PATH);
    if (set_mount_attributes(mounted.get(), sealed) == 0) return true;
    struct statvfs system{};
    if (::fstatvfs(mounted.get(), &system) != 0) return false;
    const unsigned long locked = (system.f_flag & ST_NOEXEC) != 0 ? MS_NOEXEC : 0;
    return ::mount(nullptr, name_in_proc(mounted).c_str(), nullptr, MS_REMOUNT | MS_BIND | sealed | locked,
                   nullptr) == 0;
}

}  // namespace

bool mount_over(const Path& path, Exposure exposure, const std::optional<Path>& source) {
    const Descriptor covered = host::open_without_links(path, O_PATH);
    struct stat status{};
    if (!covered || ::fstat(covered.get(), &status) != 0) return false;
    const std::string target = name_in_proc(covered);
    const bool hides = FileRule{exposure}.hides();
    if (hides && S_ISDIR(status.st_mode))
        return ::mount("tmpfs", target.c_str(), "tmpfs", MS_RDONLY | MS_NOSUID | MS_NODEV, "mode=755") == 0;
    std::string shown = source ? source->text() : target;
    if (hides) shown = "/dev/null";
    return ::mount(shown.c_str(), target.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0 &&
           (exposure == Exposure::write || seal(path));
}

bool can_seal_trees() {
    // A structure of no size is refused before privileges are looked at.
    return ::syscall(SYS_mount_setattr, -1, "", 0, nullptr, 0) != 0 && errno == EINVAL;
}

}  // namespace sbxc::bwrap
