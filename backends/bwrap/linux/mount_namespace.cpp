#include "backends/bwrap/linux/mount_namespace.h"

#include <fcntl.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>

#include "backends/os/launch.h"
#include "backends/os/linux/io.h"
#include "backends/os/linux/vfork.h"
#include "compiler/base/format.h"

namespace sbxc::bwrap {

MountNamespace::MountNamespace(pid_t process)
    : process_(process),
      mount_namespace_(::open(formatted("/proc/{}/ns/mnt", process).c_str(), O_RDONLY | O_CLOEXEC)),
      host_proc_(::open("/proc", O_PATH | O_CLOEXEC)) {}

// Whoever lets go last waits while the kernel frees every mount.
MountNamespace::~MountNamespace() {
    root_.reset();
    if (mount_namespace_) os::close_in_background(std::move(mount_namespace_));
}

bool MountNamespace::open_root() {
    if (root_) return true;
    root_.reset(::open(formatted("/proc/{}/root", process_).c_str(), O_PATH | O_CLOEXEC));
    return static_cast<bool>(root_);
}

void MountNamespace::require_access() {
    if (open_root() || errno != EACCES) return;
    throw Error(errors::sandbox_unavailable,
                "sbxc may not look into the sandbox to watch its masks, as happens when bwrap is setuid",
                "permit user namespaces, and use a bwrap without the setuid bit; see sbxc-probe(1)");
}

bool MountNamespace::run_in_userns(const std::function<bool()>& work) const {
    return os::run_in_child([&] {
        const Descriptor owner(::ioctl(mount_namespace_.get(), NS_GET_USERNS));
        return ::setns(owner.get(), CLONE_NEWUSER) == 0 && work();
    });
}

bool MountNamespace::enter() const {
    return ::setns(mount_namespace_.get(), CLONE_NEWNS) == 0 && ::fchdir(host_proc_.get()) == 0;
}

}  // namespace sbxc::bwrap
