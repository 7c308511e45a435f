#include "backends/proxy/linux/socket_source.h"

#include <fcntl.h>
#include <linux/nsfs.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>

#include "backends/os/launch.h"
#include "backends/os/linux/io.h"
#include "compiler/base/format.h"

namespace sbxc::proxy {
namespace {

// The launch waits for some of its pipes to close, so the child may keep no copy of them.
void close_all_but_input() {
    if (::syscall(SYS_close_range, 1U, ~0U, 0U) == 0) return;
    for (long number = ::sysconf(_SC_OPEN_MAX); number > 0; --number) ::close(static_cast<int>(number));
}

// Runs after a fork, so it only makes system calls.
[[noreturn]] void serve_sockets(int channel, int network) {
    // This fails where the owner is our own user namespace, and then it is not needed.
    ::setns(::ioctl(network, NS_GET_USERNS), CLONE_NEWUSER);
    const int entry_error = ::setns(network, CLONE_NEWNET) == 0 ? 0 : errno;
    ::dup2(channel, STDIN_FILENO);
    close_all_but_input();
    int family = 0;
    while (::recv(STDIN_FILENO, &family, sizeof family, 0) > 0) {
        // This process has no filter, and a Unix socket from here would reach the host's files.
        int error = family == AF_INET || family == AF_INET6 ? entry_error : EAFNOSUPPORT;
        const Descriptor socket(error == 0 ? ::socket(family, SOCK_STREAM, 0) : -1);
        if (error == 0 && !socket) error = errno;
        const char answer = static_cast<char>(error);
        if (!os::send_descriptor(STDIN_FILENO, {&answer, 1}, socket)) break;
    }
    ::_exit(0);
}

Descriptor open_network_of(pid_t process) {
    Descriptor network(::open(formatted("/proc/{}/ns/net", process).c_str(), O_RDONLY | O_CLOEXEC));
    struct stat theirs{};
    struct stat ours{};
    if (!network || ::fstat(network.get(), &theirs) != 0 || ::stat("/proc/self/ns/net", &ours) != 0) {
        throw system_failure("open the sandbox's network namespace", errno,
                             "use a bwrap that is not set-uid; `sbxc probe` checks that it works");
    }
    if (theirs.st_ino == ours.st_ino) {
        throw Error(errors::launch_failed, "the sandbox has no network namespace of its own",
                    "compile the manifest again");
    }
    return network;
}

}  // namespace

SocketSource::SocketSource(pid_t sandbox_process) {
    const Descriptor network = open_network_of(sandbox_process);
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw system_failure("make a socket pair", errno);
    }
    channel_.reset(ends[0]);
    const Descriptor their_end(ends[1]);
    child_ = ::fork();
    if (child_ < 0) throw system_failure("start a process in the sandbox's network", errno);
    if (child_ == 0) serve_sockets(their_end.get(), network.get());
}

SocketSource::~SocketSource() {
    ::shutdown(channel_.get(), SHUT_RDWR);
    os::retry_on_eintr([&] { return ::waitpid(child_, nullptr, 0); });
}

Descriptor SocketSource::make(int family) const {
    pollfd answered{channel_.get(), POLLIN, 0};
    if (::send(channel_.get(), &family, sizeof family, MSG_NOSIGNAL) < 0 ||
        os::retry_on_eintr([&] { return ::poll(&answered, 1, -1); }) < 0) {
        return {};
    }
    // The text is one byte: the child's errno.
    auto [text, socket] = os::receive_descriptor(channel_.get());
    const int error = text.empty() ? EPIPE : static_cast<unsigned char>(text[0]);
    errno = error != 0 ? error : EMFILE;
    return std::move(socket);
}

}  // namespace sbxc::proxy
