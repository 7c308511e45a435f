#include "backends/mxc/linux/lxc_exec.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>

#include "backends/os/linux/io.h"
#include "backends/os/linux/read_only_files.h"
#include "compiler/base/format.h"
#include "compiler/json/json.h"

namespace sbxc::mxc {
namespace {

Path find_bwrap(os::ExecutorSearch search) {
    search.named.reset();
    return os::find_executor("bwrap", search, "install bubblewrap, which lxc-exec runs");
}

std::string helper_path(const Path& bwrap, const os::ExecutorSearch& search) {
    std::string path = bwrap.parent().text();
    for (const char* name : {"/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin"}) {
        if (const auto real = os::real_path(name); real && search.trusts(*real)) path += ':' + real->text();
    }
    return path;
}

Descriptor filled_pipe(std::string_view bytes) {
    auto pipe = os::make_pipe();
    const auto size = static_cast<int>(bytes.size());
    if (::fcntl(pipe.write_end.get(), F_GETPIPE_SZ) < size &&
        ::fcntl(pipe.write_end.get(), F_SETPIPE_SZ, size) < 0) {
        throw Error(errors::limit_exceeded, formatted("a config of {} bytes does not fit in a pipe", size),
                    "deny whole directories instead of their files, or use --target bwrap");
    }
    if (!os::write_all(pipe.write_end.get(), bytes)) throw system_failure("pass on the config", errno);
    return std::move(pipe.read_end);
}

// bwrap passes root's capabilities on, and with them a command could unmount its masks. Keep only
// CAP_SETFCAP, which mapping user 0 needs. The self-test checks that this worked.
void shed_capabilities() {
    if (!os::is_root()) return;
    for (int capability = 0; ::prctl(PR_CAPBSET_READ, capability) >= 0; ++capability) {
        if (capability != CAP_SETFCAP) ::prctl(PR_CAPBSET_DROP, capability);
    }
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> sets{};
    if (::syscall(SYS_capget, &header, sets.data()) != 0) return;
    for (auto& set : sets) set.inheritable = 0;
    ::syscall(SYS_capset, &header, sets.data());
}

}  // namespace

LxcExec::LxcExec(const os::ExecutorSearch& search)
    : program_(
          os::find_executor("lxc-exec", search,
                            "take it from the npm package @microsoft/mxc-sdk, and name it with --executor")),
      bwrap_(find_bwrap(search)),
      search_path_(helper_path(bwrap_, search)) {}

Invocation LxcExec::invoke(const Value& config, std::map<int, int> extra) const {
    const Descriptor pipe = filled_pipe(compact_json(config));
    extra.emplace(config_descriptor, pipe.get());
    Invocation invocation{{.program = program_,
                           .argv = {"lxc-exec", "--config", formatted("/proc/self/fd/{}", config_descriptor)},
                           .environment = {"PATH=" + search_path_}}};
    for (auto& [inside, ours] : extra) {
        // Move each descriptor to a high number first, so that placing one cannot overwrite another.
        ours = invocation.held.emplace_back(::fcntl(ours, F_DUPFD_CLOEXEC, report_descriptor + 1)).get();
        if (ours < 0) throw system_failure("copy a descriptor", errno);
        invocation.child.inherited.push_back(ours);
    }
    invocation.child.prepare = [moves = std::move(extra), bwrap = bwrap_] {
        if (os::is_root()) os::protect_roots_files({bwrap}, true);
        for (const auto& [inside, ours] : moves) {
            if (::dup2(ours, inside) < 0) throw system_failure("pass on a descriptor", errno);
            ::close(ours);
        }
        shed_capabilities();
    };
    return invocation;
}

}  // namespace sbxc::mxc
