#include "backends/proxy/linux/confine.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>
#include <cstring>

#include "backends/os/linux/io.h"
#include "compiler/base/error.h"

namespace sbxc::proxy {
namespace {

void drop_capabilities() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
    if (::syscall(SYS_capset, &header, none.data()) != 0)
        throw system_failure("drop the proxy's capabilities", errno);
}

// Whole directories, since a host replaces resolv.conf by renaming, and may load name services as libraries.
std::vector<Path> resolver_directories() {
    std::vector<Path> directories;
    for (const char* name : {"/etc", "/usr", "/lib", "/lib64", "/nix/store", "/gnu/store"})
        directories.push_back(Path::posix(name));
    for (const char* name : {"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf"}) {
        if (const auto real = os::real_path(name)) directories.push_back(real->parent());
    }
    return directories;
}

// A system call filter cannot see paths, and so could not keep the proxy from ~/.ssh or /proc/PID/environ.
void restrict_files() {
    constexpr std::uint64_t reading = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    landlock_ruleset_attr handled{};
    // bind() would make a file of the channel's socket.
    handled.handled_access_fs = reading | LANDLOCK_ACCESS_FS_MAKE_SOCK;
    const Descriptor ruleset(
        static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
    if (!ruleset && (errno == ENOSYS || errno == EOPNOTSUPP || errno == EPERM)) return;
    if (!ruleset) throw system_failure("make the proxy's Landlock rules", errno);
    for (const Path& path : resolver_directories()) {
        const Descriptor directory(::open(path.text().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
        const landlock_path_beneath_attr rule{reading, directory.get()};
        if (directory &&
            ::syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
            throw system_failure("let the proxy read " + path.text(), errno);
    }
    if (::syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0)
        throw system_failure("apply the proxy's Landlock rules", errno);
}

void install_filter() {
    const std::string_view bytes = filter_program();
    std::vector<sock_filter> instructions(bytes.size() / sizeof(sock_filter));
    std::memcpy(instructions.data(), bytes.data(), bytes.size());
    const sock_fprog program{static_cast<unsigned short>(instructions.size()), instructions.data()};
    if (::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        throw system_failure("filter the proxy's system calls", errno, "use a kernel with seccomp");
}

}  // namespace

void confine() {
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) throw system_failure("confine the proxy", errno);
    restrict_files();
    drop_capabilities();
    install_filter();
}

}  // namespace sbxc::proxy
