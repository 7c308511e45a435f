#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>

#include "backends/bwrap/bwrap.h"
#include "backends/bwrap/linux/cgroup.h"
#include "backends/bwrap/linux/diagnosis.h"
#include "backends/bwrap/linux/handshake.h"
#include "backends/bwrap/linux/mounts.h"
#include "backends/os/linux/vfork.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"

namespace sbxc::bwrap {
namespace {

// As a launch does: holds a sandbox before its command, enters its namespaces, and mounts a mask there.
bool can_enter_sandbox(const BwrapBinary& program) {
    constexpr int timeout_ms = 20'000;
    BwrapCommand trial(program);
    for (const auto& option : isolation_options({})) trial.add(option);
    trial.add({"--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"});
    StartupHandshake handshake(trial, std::nullopt);
    const Descriptor output = os::memory_file({});
    const os::Reaper reaper(trial.finish(Path(), {"/bin/sh", "-c", ":"}),
                            {output.get(), output.get(), output.get()});
    std::array<pollfd, 2> events{
        {{handshake.mounts_done_fd(), POLLOUT, 0}, {reaper.descriptor(), POLLIN, 0}}};
    os::retry_on_eintr([&] { return ::poll(events.data(), events.size(), timeout_ms); });
    handshake.read_reports();
    const auto process = handshake.sandbox_process();
    if (!process || !handshake.is_built()) return false;
    MountNamespace inside(*process);
    inside.require_access();
    return inside.run_in_userns([&] {
        const Descriptor network(
            ::open(formatted("/proc/{}/ns/net", *process).c_str(), O_RDONLY | O_CLOEXEC));
        return ::setns(network.get(), CLONE_NEWNET) == 0 && inside.enter() &&
               mount_over(Path::posix("/dev/zero"), MountKind::hidden_file);
    });
}

// A process has at most one listener among its filters. The second flag needs Linux 5.7, as the broker does.
bool can_get_seccomp_listener() {
    return os::run_in_child([] {
        constexpr unsigned tsync_esrch = 1U << 4U;  // SECCOMP_FILTER_FLAG_TSYNC_ESRCH
        sock_filter allow{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};
        const sock_fprog filter{1, &allow};
        return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
               Descriptor(
                   static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                              SECCOMP_FILTER_FLAG_NEW_LISTENER | tsync_esrch, &filter)));
    });
}

void try_supervision(const BwrapBinary& program, ProbeResult& result) {
    if (!can_enter_sandbox(program)) {
        result.gaps.insert(
            {"namespace-entry",
             "sbxc cannot enter a sandbox, so the proxy and forwarded ports are refused, and a "
             "sandbox stops if the host replaces a masked file; permit setns and mount in the "
             "profile that confines sbxc"});
    }
    if (!can_get_seccomp_listener()) {
        result.gaps.insert(
            {"seccomp-listener",
             "sbxc is not told when a command creates a file; use Linux 5.7 or later, outside any "
             "other sandbox that has a seccomp listener"});
    }
}

void list_guarantees(const BwrapBinary& program, ProbeResult& result) {
    result.guarantees = {Guarantee::filesystem,      Guarantee::network,      Guarantee::secrets,
                         Guarantee::protected_paths, Guarantee::process_tree, Guarantee::privilege_reduction,
                         Guarantee::syscall_filter,  Guarantee::code_snapshot};
    if (Cgroup::create({.memory = std::int64_t{limits::mebibyte}, .processes = 1})) {
        result.guarantees.insert(Guarantee::resource_limits);
    } else {
        result.gaps.insert(lacking(Guarantee::resource_limits,
                                   formatted("to limit memory or processes, {}", how_to_delegate)));
    }
    if (!program.sizes_tmpfs) result.gaps.insert({"temp-size", "limits.temp_size needs bwrap 0.7 or later"});
    if (!program.binds_descriptors) {
        result.gaps.insert({"bind-race",
                            "without --bind-fd (bwrap 0.10), a grant is checked for links just before "
                            "it is mounted, and not as it is mounted"});
    }
}

}  // namespace

ProbeResult probe(const ProbeRequest& request) {
    ProbeResult result;
    const auto fail = [&](const Error& error) {
        const bool understood = error.code().name == errors::executor_missing.name ||
                                error.code().name == errors::sandbox_unavailable.name;
        result.status = understood ? ProbeResult::Status::unavailable : ProbeResult::Status::error;
        result.problem = error.message();
        result.fix = error.fix();
        return result;
    };
    try {
        const BwrapBinary program = find_program(os::ExecutorSearch(request));
        result.executor = program.path;
        if (const auto problem = diagnose(program)) return fail(*problem);
        try_supervision(program, result);
        result.status = ProbeResult::Status::enforced;
        list_guarantees(program, result);
        return result;
    } catch (const Error& error) {
        return fail(error);
    }
}

}  // namespace sbxc::bwrap
