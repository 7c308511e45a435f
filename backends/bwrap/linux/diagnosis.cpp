#include "backends/bwrap/linux/diagnosis.h"

#include <unistd.h>

#include "backends/bwrap/linux/command.h"
#include "backends/bwrap/linux/filter_program.h"
#include "backends/os/files.h"
#include "backends/os/linux/capabilities.h"
#include "backends/os/linux/io.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::bwrap {
namespace {

bool setting_is(const char* name, std::string_view value) {
    const auto text = os::read_small_file(formatted("/proc/sys/{}", name));
    return text && trim(*text) == value;
}

// By the marks of Docker, Podman, systemd-nspawn, LXC and Kubernetes.
bool is_in_container() {
    const auto variables = os::environment();
    return ::access("/.dockerenv", F_OK) == 0 || ::access("/run/.containerenv", F_OK) == 0 ||
           ::access("/run/systemd/container", F_OK) == 0 || variables.contains("container") ||
           variables.contains("KUBERNETES_SERVICE_HOST");
}

std::string how_to_lift_apparmors_limit(const BwrapBinary& program) {
    if (is_in_container()) {
        return "on the host, and not in this container, run `sysctl "
               "kernel.apparmor_restrict_unprivileged_userns=0` "
               "as root";
    }
    return formatted(
        "as root, write `profile bwrap {} flags=(unconfined) {{ userns, }}` after the line "
        "`abi <abi/4.0>,` to /etc/apparmor.d/bwrap, and run `apparmor_parser -r` on that file",
        program.path.text());
}

Error explain_failure(const BwrapBinary& program, std::string_view said) {
    if (auto problem = setuid_problem(program.path)) return *std::move(problem);
    const auto unavailable = [&](std::string_view cause, std::string fix) {
        return Error(errors::sandbox_unavailable, formatted("{} ({})", cause, said), std::move(fix));
    };
    if (contains(said, "mount proc") || contains(said, "mount_proc")) {
        return unavailable("a fresh /proc cannot be mounted, as in a container that masks parts of its own",
                           "start the container with `--security-opt systempaths=unconfined` (Docker) or "
                           "`--security-opt unmask=ALL` (Podman)");
    }
    if (contains(said, "RTM_NEW") || contains(said, "uid map") || contains(said, "uid_map")) {
        if (os::is_root_without_setfcap()) return os::missing_setfcap();
        return unavailable(
            "the user namespace has no privileges, which is how AppArmor restricts them on Ubuntu 24.04 and "
            "later",
            how_to_lift_apparmors_limit(program));
    }
    if (contains(said, "mount tmpfs")) {
        return unavailable(
            "bwrap may not mount, which is how SELinux confines a container",
            "start the container with `--security-opt label=disable`; outside a container, look for "
            "the denial with `ausearch -m avc`");
    }
    if (contains(said, "namespace") || contains(said, "make / slave") || contains(said, "pivot_root")) {
        const std::string_view cause = "this host does not permit user namespaces";
        if (setting_is("kernel/unprivileged_userns_clone", "0"))
            return unavailable(cause, "as root, run `sysctl kernel.unprivileged_userns_clone=1`");
        if (setting_is("user/max_user_namespaces", "0"))
            return unavailable(cause, "as root, run `sysctl user.max_user_namespaces=15000`");
        return unavailable(cause,
                           "start a container with `--security-opt seccomp=unconfined --security-opt "
                           "apparmor=unconfined`; inside sbxc itself, allow user namespaces in the policy");
    }
    return {errors::launch_failed, formatted("{} fails to make a sandbox: {}", program.path.text(), said),
            "reinstall bubblewrap, or name another bwrap with --executor"};
}

}  // namespace

std::optional<Error> diagnose(const BwrapBinary& program) {
    BwrapCommand trial(program);
    for (const auto& option : isolation_options({})) trial.add(option);
    trial.add({"--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev"});
    trial.add({"--seccomp", trial.pass(os::memory_file(filter_program(false, false)))});
    const auto [status, output] = os::capture(trial.finish(
        Path(), {"/bin/sh", "-c",
                 "echo \"parent $PPID.\"; while read -r a b; do echo \"$a$b\"; done </proc/self/status"}));
    if (status != 0) {
        const auto said = trim(output);
        return explain_failure(program,
                               said.empty() ? formatted("exit status {}", status) : said.substr(0, 300));
    }
    if (contains(output, "parent 1.") && contains(output, "Seccomp:2") && contains(output, "NoNewPrivs:1"))
        return std::nullopt;
    return explain_failure(program, "it reports success, but confines nothing");
}

}  // namespace sbxc::bwrap
