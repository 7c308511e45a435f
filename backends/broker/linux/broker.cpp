#include "backends/broker/linux/broker.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <array>
#include <csignal>

#include "backends/broker/linux/trapped_calls.h"
#include "backends/os/linux/io.h"
#include "backends/os/linux/processes.h"
#include "compiler/base/error.h"
#include "compiler/base/format.h"

namespace sbxc::broker {
namespace {

// Older kernel headers lack these.
constexpr unsigned long notif_set_flags = _IOW('!', 4, std::uint64_t);
constexpr unsigned long sync_wake_up = 1;

held::QuietSince present_time() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

Broker::Broker(os::Child& child, Scope scope) : scope_(scope) {
    auto [ours, theirs] = os::make_socket_pair();
    handover_ = std::move(ours);
    childs_end_ = std::move(theirs);
    child.inherited.push_back(childs_end_.get());
    child.prepare = [prepare = child.prepare, socket = childs_end_.get(), scope] {
        if (prepare) prepare();
        ::fcntl(socket, F_SETFD, FD_CLOEXEC);
        if (!os::send_descriptor(socket, "!", load_call_filter(scope)))
            throw system_failure("hand over the seccomp listener", errno);
    };
}

bool Broker::take_listener() {
    listener_ = os::receive_descriptor(handover_.get()).descriptor;
    // The kernel then switches between the caller and sbxc on one processor, which is several times faster.
    if (listener_) ::ioctl(listener_.get(), notif_set_flags, sync_wake_up);
    return static_cast<bool>(listener_);
}

std::optional<FileCall> Broker::receive(std::chrono::microseconds timeout) {
    return queued_.empty() ? read_call(timeout) : take_queued();
}

std::optional<FileCall> Broker::receive(const Descriptor& timer) {
    return queued_.empty() ? read_call(std::nullopt, timer.get()) : take_queued();
}

std::optional<FileCall> Broker::take_queued() {
    FileCall call = std::move(queued_.front());
    queued_.pop_front();
    return call;
}

std::optional<FileCall> Broker::read_call(std::optional<std::chrono::microseconds> timeout, int timer) {
    std::array<pollfd, 2> waits{{{listener_.get(), POLLIN, 0}, {timer, POLLIN, 0}}};
    const timespec limit{0, timeout ? std::chrono::nanoseconds(*timeout).count() : 0};
    seccomp_notif notice{};
    if (::ppoll(waits.data(), waits.size(), timeout ? &limit : nullptr, nullptr) <= 0) return std::nullopt;
    is_orphaned_ = (waits[0].revents & POLLHUP) != 0;
    if ((waits[0].revents & POLLIN) == 0 || ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0)
        return std::nullopt;
    FileCall call{notice.id, static_cast<pid_t>(notice.pid), notice.data.nr};
    if (under_way_.erase(call.thread) > 0) quiet_since_ = present_time();
    if (root_ != nullptr) describe_call(call, notice.data, scope_);
    return call;
}

void Broker::allow(const FileCall& call) {
    if (call.action == Action::filtered || (call.action == Action::user_namespace && !scope_.mounts)) {
        answer(call, {EPERM});
        return;
    }
    if (open_device(call)) return;
    // The flags of openat2 lie in memory, where another thread can turn a read into a write.
    if (root_ != nullptr && call.action != Action::remove &&
        (!call.is_only_observed || call.number == SYS_openat2))
        under_way_.insert_or_assign(call.thread, Allowed{call.number});
    has_mounted_ = has_mounted_ || call.action == Action::mount;
    seccomp_notif_resp response{call.id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

// Not in one step with SECCOMP_ADDFD_FLAG_SEND: if sbxc is stopped or frozen meanwhile, most kernels then let
// the open() return descriptor 0.
bool Broker::answer_with(const FileCall& call, const Descriptor& file) const {
    seccomp_notif_addfd addition{.id = call.id,
                                 .srcfd = static_cast<std::uint32_t>(file.get()),
                                 .newfd_flags = static_cast<std::uint32_t>(call.flags & O_CLOEXEC)};
    seccomp_notif_resp response{call.id, ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_ADDFD, &addition), 0,
                                0};
    if (response.val < 0) return false;  // as before Linux 5.9
    ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
    return true;
}

void Broker::answer(const FileCall& call, const Reply& reply) {
    if (reply.file && answer_with(call, reply.file)) return;
    seccomp_notif_resp response{call.id, 0, reply.file ? -EACCES : -reply.error_number, 0};
    ::ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

// Nearly every shell opens /dev/tty, and many a command /dev/null. A call that sbxc carries out itself makes
// no file, whatever another thread does to its path, so the sandbox stays quiet.
bool Broker::open_device(const FileCall& call) {
    constexpr int kept_flags = O_ACCMODE | O_APPEND | O_NONBLOCK;
    constexpr int idle_flags = O_CREAT | O_TRUNC | O_NOCTTY | O_CLOEXEC | O_LARGEFILE;
    // With openat2 or in a mount namespace of its own, the caller may mean another root.
    if (call.action != Action::open || !call.is_spelled_out || call.number == SYS_openat2 || scope_.mounts ||
        (call.flags & ~(kept_flags | idle_flags)) != 0)
        return false;
    const auto is_device = [&](const char* path, dev_t number) {
        struct stat status{};
        return call.target->text() == path &&
               ::fstatat(root_->get(), path + 1, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
               S_ISCHR(status.st_mode) && status.st_rdev == number;
    };
    if (quiet_since() == held::always_quiet && is_device("/dev/tty", makedev(5, 0)) &&
        os::lacks_controlling_terminal(call.thread)) {
        answer(call, {ENXIO});
        return true;
    }
    if (!is_device("/dev/null", makedev(1, 3))) return false;
    const Descriptor device(::openat(root_->get(), "dev/null", (call.flags & kept_flags) | O_CLOEXEC));
    return answer_with(call, device);
}

void Broker::begin(const Descriptor& root) {
    root_ = &root;
    if (listener_) quiet_since_ = held::always_quiet;
}

// The kernel does not say when an allowed call returns. It has, once the thread is gone, waits in another
// call, or has read or written since the last look.
bool Broker::has_returned(pid_t thread, Allowed& call) {
    const auto state = os::read_small_file(formatted("/proc/{}/syscall", thread));
    if (!state) return ::kill(thread, 0) != 0 && errno == ESRCH;
    if (!state->starts_with("running"))
        return !state->empty() && !state->starts_with(formatted("{} ", call.number));
    const std::string counters = os::read_small_file(formatted("/proc/{0}/task/{0}/io", thread)).value_or("");
    const auto start = counters.find("syscr");
    if (start == std::string::npos) return false;
    const std::string transfers = counters.substr(start, counters.find("read_bytes") - start);
    return std::exchange(call.transfers, transfers).value_or(transfers) != transfers;
}

void Broker::settle() {
    if (under_way_.empty()) return;
    for (auto call = under_way_.begin(); call != under_way_.end();)
        call = has_returned(call->first, call->second) ? under_way_.erase(call) : std::next(call);
    quiet_since_ = present_time();
}

bool Broker::await_quiet() {
    constexpr int max_looks = 200;
    settle();
    for (int looks = 0; looks < max_looks && !under_way_.empty(); ++looks) {
        if (auto call = read_call(std::chrono::milliseconds(1))) queued_.push_back(*std::move(call));
        settle();
    }
    return quiet_since() != held::never_quiet;
}

held::QuietSince Broker::quiet_since() const {
    return under_way_.empty() && !has_mounted_ ? quiet_since_ : held::never_quiet;
}

}  // namespace sbxc::broker
