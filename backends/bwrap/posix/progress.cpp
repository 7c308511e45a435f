#include "backends/bwrap/posix/progress.h"

#include <fcntl.h>
#include <sys/ioctl.h>

#include <array>
#include <cstdlib>

#include "compiler/base/text.h"

namespace sbxc::bwrap {

Progress::Progress(Invocation& invocation) : gate_(host::make_pipe()) {
    host::Pipe reports = host::make_pipe();
    reports_ = std::move(reports.read_end);
    ::fcntl(reports_.get(), F_SETFL, O_NONBLOCK);
    // With room for one buffer, the pipe is full until bwrap has read the byte that releases it.
    ::fcntl(gate(), F_SETPIPE_SZ, 1);
    invocation.add({"--json-status-fd", invocation.pass(std::move(reports.write_end))});
    invocation.add(
        {"--block-fd", invocation.pass(Descriptor(::fcntl(gate_.read_end.get(), F_DUPFD_CLOEXEC, 0)))});
}

bool Progress::read_reports() {
    std::array<char, 1024> buffer{};
    ssize_t count = 0;
    while ((count = ::read(reports(), buffer.data(), buffer.size())) > 0)
        reported_.append(buffer.data(), static_cast<std::size_t>(count));
    return count < 0;
}

std::optional<pid_t> Progress::sandbox_process() const {
    constexpr std::string_view member = "\"child-pid\":";
    const auto at = reported_.find(member);
    if (at == std::string::npos || reported_.find('\n', at) == std::string::npos) return std::nullopt;
    const auto process = static_cast<pid_t>(std::strtol(&reported_.at(at + member.size()), nullptr, 10));
    return process > 1 ? std::optional(process) : std::nullopt;
}

void Progress::release_command() {
    if (!host::write_all(gate(), "!")) throw system_failure("start the command", errno);
    released_ = true;
}

bool Progress::passed_gate() const {
    int unread = 1;
    return released_ && ::ioctl(gate(), FIONREAD, &unread) == 0 && unread == 0;
}

bool Progress::command_ran() const {
    return contains(reported_, "\"exit-code\"");
}

}  // namespace sbxc::bwrap
