#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "backends/broker/linux/monitor.h"
#include "backends/bwrap/bwrap.h"
#include "backends/bwrap/linux/cgroup.h"
#include "backends/bwrap/linux/deferred_mounts.h"
#include "backends/bwrap/linux/diagnosis.h"
#include "backends/bwrap/linux/handshake.h"
#include "backends/bwrap/linux/mount_points.h"
#include "backends/bwrap/linux/mount_watcher.h"
#include "backends/os/files.h"
#include "backends/os/linux/processes.h"
#include "backends/os/linux/supervisor.h"
#include "backends/proxy/linux/proxy.h"
#include "backends/proxy/linux/shared_loopback.h"
#include "backends/proxy/linux/trust.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::bwrap {
namespace {

// The places on the host where execvp would look for the program.
std::vector<Path> program_candidates(const Sandbox& sandbox) {
    const std::string& name = sandbox.argv.front();
    const auto search = sandbox.environment.find("PATH");
    std::string directories = search == sandbox.environment.end() ? "/bin:/usr/bin" : search->second;
    if (contains(name, "/")) directories = ".";
    std::vector<Path> candidates;
    for (const auto entry : split(directories, ':')) {
        const auto directory = sandbox.cwd.resolve(entry.empty() ? "." : entry);
        const auto inside = directory && !name.empty() ? directory->resolve(name) : std::nullopt;
        if (!inside) continue;
        if (const auto host = sandbox.files.host_path(sandbox.files.follow_links(*inside)))
            candidates.push_back(*host);
    }
    return candidates;
}

bool has_program(const Sandbox& sandbox, int access) {
    return std::ranges::any_of(program_candidates(sandbox),
                               [&](const Path& path) { return ::access(path.text().c_str(), access) == 0; });
}

Outcome failure_to_execute(const Sandbox& sandbox) {
    return has_program(sandbox, F_OK) ? Outcome{Outcome::Kind::not_executable, exit_status::cannot_execute}
                                      : Outcome{Outcome::Kind::not_found, exit_status::not_found};
}

// bwrap changes to it after the release, where a failure could not be told from a missing program.
void check_working_directory(const Sandbox& sandbox) {
    const auto host = sandbox.files.host_path(sandbox.cwd);
    if (host && ::access((host->text() + "/.").c_str(), X_OK) != 0)
        throw system_failure("enter the working directory " + sandbox.cwd.text(), errno, "compile again");
}

class Launch {
public:
    explicit Launch(const LaunchRequest& request)
        : request_(request),
          sandbox_(request.sandbox),
          program_(find_program(os::ExecutorSearch(request), request.state)) {}

    Outcome run() {
        settle_limits();
        prepare_mount_points(sandbox_);
        check_working_directory(sandbox_);
        start_tls_proxy();
        supervisor_.emplace(request_);
        late_ = DeferredMounts(sandbox_, supervisor_->has_terminal());
        if (request_.planted != nullptr) monitor_.emplace(request_, sandbox_, *supervisor_);
        start();
        const Outcome outcome = supervisor_->wait([this](int signal) { return deliver(signal); });
        if (monitor_) monitor_->finish();
        shared_loopback_.reset();
        proxy_.reset();
        if (masks_) masks_->report_opened();
        return interpret(outcome);
    }

private:
    void lack_limit(std::string_view why, std::string_view fix) const {
        if (request_.required.contains(Guarantee::resource_limits)) {
            throw Error(errors::guarantee_unavailable,
                        formatted("this host cannot give the required guarantee `resource-limits`: {}", why),
                        formatted("{}; or give it up with --waive resource-limits", fix));
        }
        request_.note(formatted("`resource-limits` is waived, and not given: {}", why));
    }

    void settle_limits() {
        auto& limits = sandbox_.launch_options.limits;
        if (limits.temp_size && !program_.sizes_tmpfs) {
            lack_limit("its bwrap has no --size", "install bubblewrap 0.7 or later");
            limits.temp_size.reset();
        }
        // A limit must not raise the size above the kernel's default for a tmpfs, which is half the memory.
        if (limits.temp_size) {
            const std::int64_t by_default = ::sysconf(_SC_PHYS_PAGES) / 2 * ::sysconf(_SC_PAGESIZE);
            limits.temp_size = std::min(*limits.temp_size, by_default);
        }
        if (!limits.memory && !limits.processes) return;
        if (auto made = Cgroup::create(limits)) {
            cgroup_.emplace(std::move(*made));
        } else {
            lack_limit("it has no delegated cgroup v2 with the memory and pids controllers", how_to_delegate);
        }
    }

    void start() {
        BwrapCommand invocation(program_);
        for (const auto& option : isolation_options(sandbox_)) invocation.add(option);
        invocation.add_environment(sandbox_.environment);
        invocation.add_environment(request_.variables);
        invocation.add_environment(trust_variables_);
        invocation.add_files(sandbox_, late_, request_.stand_in_for);
        handshake_.emplace(invocation, sandbox_.launch_options.syscall_filter);
        auto command =
            supervisor_->has_terminal() ? invocation.add_terminal_helper() : std::vector<std::string>();
        through_helper_ = !command.empty();
        command.insert(command.end(), sandbox_.argv.begin(), sandbox_.argv.end());

        os::Child child = invocation.finish(sandbox_.cwd, command);
        child.prepare = [this] { prepare_child(); };
        child.clean_up = [this] {
            if (cgroup_) cgroup_->remove();
            for (const auto& temp_directory : request_.temp_directories) os::remove_tree(temp_directory);
        };
        // A filter needs no_new_privs, under which a setuid bwrap cannot work.
        if (monitor_)
            monitor_->prepare(child,
                              sandbox_.launch_options.syscall_filter && !setuid_problem(program_.path));
        supervisor_->start(std::move(child));
        watch_.emplace(sandbox_, invocation.backup_sources(),
                       [this](bool halt) { supervisor_->send(halt ? SIGSTOP : SIGCONT); });
        supervisor_->watch(handshake_->mounts_done_fd(), POLLOUT, [this] { on_built(); });
        // The proxy can start while bwrap is at work.
        if (Proxy::is_needed(sandbox_.network))
            supervisor_->watch(handshake_->reports(), POLLIN, [this] { find_sandbox(); });
    }

    void prepare_child() const {
        if (cgroup_) cgroup_->join();
        // The executor may be a script that starts the system's bwrap.
        if (os::is_root())
            os::protect_roots_files({program_.path, Path::posix("/usr/bin/bwrap")}, !late_.makes_dev());
        if (const auto size = sandbox_.launch_options.limits.file_size) {
            rlimit limit{};
            ::getrlimit(RLIMIT_FSIZE, &limit);
            limit.rlim_cur = limit.rlim_max = std::min(limit.rlim_cur, static_cast<rlim_t>(*size));
            if (::setrlimit(RLIMIT_FSIZE, &limit) != 0)
                throw system_failure("limit the size of files", errno);
        }
    }

    void find_sandbox() {
        const bool more = handshake_->read_reports();
        const auto process = handshake_->sandbox_process();
        if (!more || process) supervisor_->forget(handshake_->reports());
        if (!more || !process || mount_namespace_) return;
        masks_.emplace(request_, mount_namespace_.emplace(*process));
        watch_->attach(*mount_namespace_, *masks_);
        if (Proxy::is_needed(sandbox_.network)) start_proxy();
    }

    void on_built() {
        if (!handshake_->is_built()) return;
        supervisor_->forget(handshake_->mounts_done_fd());
        find_sandbox();
        if (!mount_namespace_) {
            throw Error(errors::launch_failed, "bwrap did not name the sandbox's first process",
                        "reinstall bubblewrap, or name another bwrap with --executor");
        }
        mount_namespace_->require_access();
        if (!late_.empty() && !late_.make(*mount_namespace_, sandbox_, *masks_)) {
            leave_all_to_bwrap();
            return;
        }
        if (os::is_root()) os::require_read_only_program(mount_namespace_->process());
        for (const auto& [path, rule] : sandbox_.files.rules()) {
            if (rule.kind == MountKind::hidden_file) masks_->watch(path);
        }
        watch_->secure_pins();
        if (monitor_) {
            monitor_->begin(mount_namespace_->process(),
                            {[this](const Path& path) { return watch_->add(path); },
                             [this](const Path& path, const Path& source, const std::vector<Path>& kept) {
                                 return mount_copy(*mount_namespace_, path, source, kept);
                             }});
        }
        if (!sandbox_.network.shared.empty() && sandbox_.network.mode != NetworkMode::host)
            shared_loopback_.emplace(request_, mount_namespace_->process());
        supervisor_->start_command(mount_namespace_->process(), [this] {
            handshake_->release_command(monitor_ && monitor_->refuses_filtered_calls());
        });
        stop_if_lost(watch_->begin());
        for (const int descriptor : watch_->descriptors())
            supervisor_->watch(descriptor, POLLIN, [this] { stop_if_lost(watch_->look()); });
    }

    void leave_all_to_bwrap() {
        if (!supervisor_->kill_for_restart()) return;
        proxy_.reset();
        watch_.reset();
        masks_.reset();
        mount_namespace_.reset();
        start_tls_proxy();
        late_ = {};
        prepare_mount_points(sandbox_);
        start();
    }

    // It comes before bwrap, which needs the certificate of its CA.
    void start_tls_proxy() {
        if (request_.credentials.empty()) return;
        trust_variables_ =
            proxy::trust_inside(sandbox_, request_, proxy_.emplace(request_).await_authority());
    }

    void start_proxy() {
        try {
            if (!proxy_) proxy_.emplace(request_);
            proxy_->serve(mount_namespace_->process());
        } catch (const Error&) {
            // If bwrap has died meanwhile, that is the news.
            if (const auto problem = diagnose(program_)) throw Error(*problem);
            throw;
        }
        supervisor_->watch(proxy_->descriptor(), POLLHUP, [this] {
            supervisor_->forget(proxy_->descriptor());
            supervisor_->stop("it has lost its network proxy");
        });
    }

    void stop_if_lost(const std::optional<Path>& guard) {
        if (guard)
            supervisor_->stop(
                formatted("the host replaced {}, and its mount could not be put back", guard->text()));
    }

    // The first process ignores signals, so there must be a second.
    [[nodiscard]] bool deliver(int signal) const {
        if (!mount_namespace_ || (signal != SIGSTOP && os::children_of(mount_namespace_->process()).empty()))
            return false;
        ::kill(-mount_namespace_->process(), signal);
        return true;
    }

    Outcome interpret(const Outcome& outcome) {
        if (outcome.kind != Outcome::Kind::exited) return outcome;
        handshake_->read_reports();
        if (!handshake_->is_built() || !handshake_->is_released()) {
            throw diagnose(program_).value_or(Error(errors::launch_failed,
                                                    "bwrap could not set up this sandbox",
                                                    "its own message, above, names what it could not do"));
        }
        const bool helper_failed =
            through_helper_ &&
            (outcome.status == exit_status::cannot_execute || outcome.status == exit_status::not_found) &&
            !has_program(sandbox_, X_OK);
        const bool bwrap_failed = !handshake_->command_ran() && outcome.status == 1;
        return helper_failed || bwrap_failed ? failure_to_execute(sandbox_) : outcome;
    }

    const LaunchRequest& request_;
    Sandbox sandbox_;
    BwrapBinary program_;
    std::optional<Cgroup> cgroup_;
    DeferredMounts late_;
    std::optional<StartupHandshake> handshake_;
    std::optional<MountNamespace> mount_namespace_;
    std::optional<MaskFiles> masks_;
    std::optional<MountWatcher> watch_;
    std::optional<Proxy> proxy_;
    std::optional<broker::Monitor> monitor_;
    std::map<std::string, std::string> trust_variables_;
    std::optional<SharedLoopback> shared_loopback_;
    // Last, so that the sandbox is dead before its guards go unwatched.
    std::optional<os::Supervisor> supervisor_;
    bool through_helper_ = false;
};

}  // namespace

Outcome launch(const LaunchRequest& request) {
    return Launch(request).run();
}

}  // namespace sbxc::bwrap
