#include "backends/os/linux/capabilities.h"

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "backends/os/launch.h"

namespace sbxc::os {

bool is_root_without_setfcap() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
    return ::geteuid() == 0 && ::syscall(SYS_capget, &header, sets.data()) == 0 &&
           (sets.front().effective & (1U << CAP_SETFCAP)) == 0;
}

Error missing_setfcap() {
    return {
        errors::sandbox_unavailable,
        "sbxc runs as root without CAP_SETFCAP, as after `docker run --cap-drop ALL`, and Linux then gives "
        "root no user namespace",
        "run sbxc as an ordinary user, or give root that capability: `--cap-add SETFCAP` for a container"};
}

}  // namespace sbxc::os
