#include "backends/os/linux/reaper.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "backends/os/launch.h"
#include "backends/os/linux/command_watcher.h"
#include "backends/os/linux/io.h"
#include "backends/os/linux/processes.h"
#include "backends/os/linux/vfork.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"

namespace sbxc::os {
namespace {

constexpr int killed_status = 128 + SIGKILL;

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
    std::vector<char*> pointers;
    for (const auto& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

// The reaper sends any failure to start as text. It ends with a NUL, a byte each for the status and the
// timeout, and the unfinished processes. sbxc sends SandboxProcesses, or one byte to skip the cleanup.
void report(int control_socket, std::string_view text) {
    ::send(control_socket, text.data(), text.size(), MSG_NOSIGNAL);
}

pid_t spawn(const Child& child, int control_socket) {
    const auto argv = pointers_to(child.argv);
    const auto environment = pointers_to(child.environment);
    const pid_t process = vfork_run([&] {
        try {
            if (child.prepare) child.prepare();
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // lxc-exec does not ask for it
            sigset_t none{};
            sigemptyset(&none);
            ::sigprocmask(SIG_SETMASK, &none, nullptr);
            ::execve(child.program.text().c_str(), argv.data(), environment.data());
            throw system_failure("start " + child.program.text(), errno);
        } catch (const std::exception& error) {
            report(control_socket, error.what());
        }
        return EXIT_FAILURE;
    });
    if (process < 0) throw system_failure("start a process", errno);
    return process;
}

void arrange_descriptors(const Child& child, const Reaper::Streams& streams, std::vector<int> kept) {
    for (int number = 0; number < std::ssize(streams); ++number) {
        if (streams.at(number) != number && ::dup2(streams.at(number), number) < 0)
            throw system_failure("pass on a stream", errno);
    }
    for (const int number : child.inherited) ::fcntl(number, F_SETFD, 0);
    kept.insert(kept.end(), child.inherited.begin(), child.inherited.end());
    kept.insert(kept.end(), {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
    close_all_except(std::move(kept));
}

// False for any other message, which is left unread, and at the end.
bool receive_processes(int control_socket, CommandWatcher& watcher) {
    SandboxProcesses processes;
    if (::recv(control_socket, &processes, sizeof processes, MSG_PEEK) != sizeof processes) return false;
    ::recv(control_socket, &processes, sizeof processes, 0);
    watcher.attach(processes);
    return true;
}

// Until the child ends, its time is up, or sbxc closes its side of the socket.
int await_end(pid_t child, int control_socket, CommandWatcher& watcher) {
    sigset_t endings{};
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    const Descriptor signals(::signalfd(-1, &endings, SFD_CLOEXEC | SFD_NONBLOCK));
    while (signals) {
        std::array<pollfd, 3> watched{
            {{control_socket, POLLIN, 0}, {signals.get(), POLLIN, 0}, {watcher.descriptor(), POLLIN, 0}}};
        if (::poll(watched.data(), watched.size(), watcher.poll_timeout()) < 0 && errno != EINTR) break;
        if (watched[0].revents != 0) {
            if (receive_processes(control_socket, watcher)) continue;
            break;
        }
        if (signalfd_siginfo ignored{}; ::read(signals.get(), &ignored, sizeof ignored) > 0) {
            int status = 0;
            for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
                if (ended == child) return shell_status(status);
            }
        }
        if (!watcher.update()) break;
    }
    return killed_status;
}

// Each one that dies hands its own children to this process.
void kill_descendants() {
    for (pid_t ended = 0; (ended = ::waitpid(-1, nullptr, WNOHANG)) >= 0;) {
        if (ended > 0) continue;
        const auto children = children_of(::getpid());
        for (const pid_t child : children) ::kill(child, SIGKILL);
        if (children.empty()) {
            ::poll(nullptr, 0, 1);
        } else {
            ::waitpid(-1, nullptr, 0);
        }
    }
}

bool skips_cleanup(int control_socket) {
    SandboxProcesses unread;
    return ::recv(control_socket, &unread, sizeof unread, MSG_DONTWAIT) == 1;
}

[[noreturn]] void run_reaper(const Child& child, const Reaper::Streams& streams, int control_socket,
                             int lifeline) {
    int status = killed_status;
    const Descriptor errors(child.recover ? ::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : -1);
    std::vector<int> kept = child.kept_for_recovery;
    kept.insert(kept.end(), {control_socket, lifeline});
    if (errors) kept.push_back(errors.get());
    CommandWatcher watcher(child.timeout_seconds);
    try {
        sigset_t all{};
        sigfillset(&all);
        ::sigprocmask(SIG_SETMASK, &all, nullptr);
        // Ignored signals stay ignored across exec.
        for (const int number : {SIGCHLD, SIGPIPE, SIGXFSZ}) static_cast<void>(::signal(number, SIG_DFL));
        if (::setsid() < 0 || ::prctl(PR_SET_CHILD_SUBREAPER, 1) != 0 || ::chdir("/") != 0)
            throw system_failure("supervise a process", errno);
        ::prctl(PR_SET_NAME, "reaper");  // so that it outlives `pkill sbxc`
        arrange_descriptors(child, streams, kept);
        const pid_t process = spawn(child, control_socket);
        close_all_except(kept);
        status = await_end(process, control_socket, watcher);
    } catch (const std::exception& error) {
        report(control_socket, error.what());
    }
    kill_descendants();
    const bool cleans_up = !skips_cleanup(control_socket);
    if (child.clean_up && cleans_up) child.clean_up();
    report(control_socket,
           std::string{'\0', static_cast<char>(status), static_cast<char>(watcher.timed_out())} +
               join(watcher.unfinished(), ", "));
    ::close(control_socket);
    if (child.recover && cleans_up) {
        read_all(lifeline, 1);
        ::dup2(errors.get(), STDERR_FILENO);
        child.recover();
    }
    ::_exit(EXIT_SUCCESS);
}

}  // namespace

Reaper::Reaper(const Child& child, const Streams& streams) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw system_failure("make a socket pair", errno);
    control_socket_.reset(ends[0]);
    const Descriptor far_end(ends[1]);
    Pipe lifeline = make_pipe();
    lifeline_ = std::move(lifeline.write_end);
    process_ = ::fork();
    if (process_ < 0) throw system_failure("start a process", errno);
    if (process_ == 0) run_reaper(child, streams, far_end.get(), lifeline.read_end.get());
}

Reaper::~Reaper() {
    if (process_ < 0) return;
    kill_all();
    lifeline_.reset();
    siginfo_t ending{};
    retry_on_eintr([&] { return ::waitid(P_PID, process_, &ending, WEXITED | WNOWAIT); });
    if (ending.si_code != CLD_EXITED) kill_orphans();
    retry_on_eintr([&] { return ::waitpid(process_, nullptr, 0); });
}

// For a reaper that was killed. The sandbox's first process asks for its own death only late, and waits for a
// dead bwrap for ever. Until the command starts, that process is in the reaper's group.
void Reaper::kill_orphans() const {
    constexpr int timeout_ms = 5'000;
    ::kill(-process_, SIGKILL);
    pollfd ended{first_.get(), POLLIN, 0};
    if (::syscall(SYS_pidfd_send_signal, first_.get(), SIGKILL, nullptr, 0) == 0)
        retry_on_eintr([&] { return ::poll(&ended, 1, timeout_ms); });
}

void Reaper::watch_command(pid_t process) {
    const SandboxProcesses processes = stop_bwrap(process, process_);
    first_.reset(static_cast<int>(::syscall(SYS_pidfd_open, processes.first, 0)));
    report(control_socket_.get(), {reinterpret_cast<const char*>(&processes), sizeof processes});
}

void Reaper::kill_all() const {
    ::shutdown(control_socket_.get(), SHUT_WR);
}

void Reaper::kill_without_cleanup() const {
    report(control_socket_.get(), "!");
}

Reaper::Ending Reaper::finish() {
    // Not read_all: if the reaper has left a message unread, its own is followed by ECONNRESET.
    std::string said;
    std::array<char, 1024> buffer{};
    const auto receive = [&] { return ::read(control_socket_.get(), buffer.data(), buffer.size()); };
    for (ssize_t count = 0; (count = retry_on_eintr(receive)) > 0;)
        said.append(buffer.data(), static_cast<std::size_t>(count));
    const auto failure = said.substr(0, said.find('\0'));
    if (!failure.empty()) throw Error(errors::launch_failed, failure, "run `sbxc probe`");
    if (said.size() < 3) {
        kill_orphans();
        return {killed_status};
    }
    return {static_cast<unsigned char>(said[1]), said[2] != 0, said.substr(3)};
}

Captured capture(const Child& child, std::chrono::milliseconds timeout) {
    const Descriptor nothing(::open("/dev/null", O_RDONLY | O_CLOEXEC));
    const Descriptor output = memory_file({});
    Reaper reaper(child, {nothing.get(), output.get(), output.get()});
    pollfd ended{reaper.descriptor(), POLLIN, 0};
    if (retry_on_eintr([&] { return ::poll(&ended, 1, static_cast<int>(timeout.count())); }) <= 0)
        reaper.kill_all();
    const int status = reaper.finish().status;
    ::lseek(output.get(), 0, SEEK_SET);
    return {status, read_all(output.get(), limits::mebibyte).value_or("")};
}

}  // namespace sbxc::os
