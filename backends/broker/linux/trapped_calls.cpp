#include "backends/broker/linux/trapped_calls.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstring>
#include <span>

#include "backends/broker/linux/filtered_calls.h"
#include "compiler/base/format.h"

namespace sbxc::broker {
namespace {

constexpr int no_argument = -1;
constexpr int write_flags = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC;
// A later kernel may have new ways to make a file. Each such call counts as one.
constexpr unsigned max_known_number = 469;

// Older kernel headers lack these.
constexpr unsigned filter_flag_tsync_esrch = 1U << 4;
constexpr unsigned filter_flag_wait_killable = 1U << 5;

// The positions of a path's arguments.
struct PathArguments {
    int directory = no_argument;
    int name = no_argument;
};
struct TrappedCall {
    long number;
    Action action;
    PathArguments target{};
    PathArguments source{};
    int flags = no_argument;       // if there are any, the call is trapped only with `write_flags`
    int link_flags = no_argument;  // may hold AT_SYMLINK_NOFOLLOW
    bool follows_link = true;
};

constexpr auto trapped_calls = std::to_array<TrappedCall>({
    {SYS_openat, Action::open, {0, 1}, {}, 2},
    {SYS_openat2, Action::open, {0, 1}},
    {SYS_truncate, Action::truncate, {no_argument, 0}},
    {SYS_mkdirat, Action::make_directory, {0, 1}},
    {SYS_mknodat, Action::make_node, {0, 1}},
    {SYS_bind, Action::make_node},
    {SYS_symlinkat, Action::symlink, {1, 2}},
    {SYS_linkat, Action::link, {2, 3}, {0, 1}},
    {SYS_unlinkat, Action::remove, {0, 1}},
    {SYS_renameat2, Action::rename, {2, 3}, {0, 1}},
#ifdef SYS_renameat
    {SYS_renameat, Action::rename, {2, 3}, {0, 1}},
#endif
#ifdef SYS_open
    {SYS_open, Action::open, {no_argument, 0}, {}, 1},
    {SYS_creat, Action::open, {no_argument, 0}},
    {SYS_mkdir, Action::make_directory, {no_argument, 0}},
    {SYS_mknod, Action::make_node, {no_argument, 0}},
    {SYS_symlink, Action::symlink, {no_argument, 1}},
    {SYS_link, Action::link, {no_argument, 1}, {no_argument, 0}},
    {SYS_unlink, Action::remove, {no_argument, 0}},
    {SYS_rmdir, Action::remove, {no_argument, 0}},
    {SYS_rename, Action::rename, {no_argument, 1}, {no_argument, 0}},
#endif
    {SYS_mount, Action::mount},
    {SYS_fsopen, Action::mount},

    {SYS_newfstatat, Action::look, {0, 1}, {}, no_argument, 3},
    {SYS_statx, Action::look, {0, 1}, {}, no_argument, 2},
    {SYS_faccessat, Action::look, {0, 1}},
    {SYS_faccessat2, Action::look, {0, 1}, {}, no_argument, 3},
    {SYS_readlinkat, Action::look, {0, 1}, {}, no_argument, no_argument, false},
    {SYS_chdir, Action::look, {no_argument, 0}},
    {SYS_statfs, Action::look, {no_argument, 0}},
    {SYS_execve, Action::execute, {no_argument, 0}},
    {SYS_execveat, Action::execute, {0, 1}},
    {SYS_fchmodat, Action::change, {0, 1}},
    {SYS_utimensat, Action::change, {0, 1}, {}, no_argument, 3},
    {SYS_connect, Action::connect},
    {SYS_unshare, Action::user_namespace},
    {SYS_clone, Action::user_namespace},
#ifdef SYS_open
    {SYS_stat, Action::look, {no_argument, 0}},
    {SYS_access, Action::look, {no_argument, 0}},
    {SYS_lstat, Action::look, {no_argument, 0}, {}, no_argument, no_argument, false},
    {SYS_readlink, Action::look, {no_argument, 0}, {}, no_argument, no_argument, false},
    {SYS_chmod, Action::change, {no_argument, 0}},
#endif
});

bool is_only_observed(Action action, Broker::Scope scope) {
    return action > Action::unknown || (action == Action::remove && !scope.removals);
}

int position_of_clone_flags([[maybe_unused]] long number) {
#ifdef __s390__
    if (number == SYS_clone) return 1;
#endif
    return 0;
}

using Instructions = std::vector<sock_filter>;
constexpr sock_filter notify{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_USER_NOTIF};
constexpr sock_filter let_pass{BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW};

Instructions notify_with_bits(int argument, std::uint32_t bits) {
    constexpr std::size_t low_half = std::endian::native == std::endian::little ? 0 : 4;
    const auto offset = static_cast<std::uint32_t>(offsetof(seccomp_data, args) +
                                                   sizeof(std::uint64_t) * argument + low_half);
    return {
        {BPF_LD | BPF_W | BPF_ABS, 0, 0, offset}, {BPF_JMP | BPF_JSET | BPF_K, 0, 1, bits}, notify, let_pass};
}

// The kernel tries a filter on every call's number as it loads it. A binary search makes that quick.
void add_search(Instructions& filter, std::span<const std::pair<std::uint32_t, Instructions>> calls) {
    constexpr std::size_t max_in_a_row = 4;
    if (calls.size() <= max_in_a_row) {
        for (const auto& [number, verdict] : calls) {
            filter.push_back(
                {BPF_JMP | BPF_JEQ | BPF_K, 0, static_cast<std::uint8_t>(verdict.size()), number});
            filter.insert(filter.end(), verdict.begin(), verdict.end());
        }
        filter.push_back(let_pass);
        return;
    }
    // Half of all the calls take far fewer than the 255 instructions that a jump can pass.
    const std::size_t half = calls.size() / 2;
    const std::size_t jump = filter.size();
    filter.push_back({BPF_JMP | BPF_JGE | BPF_K, 0, 0, calls[half].first});
    add_search(filter, calls.first(half));
    filter[jump].jt = static_cast<std::uint8_t>(filter.size() - jump - 1);
    add_search(filter, calls.subspan(half));
}

// The sandbox's own filter refuses every other ABI, and a refusal outranks this filter's answer.
Instructions make_filter(Broker::Scope scope) {
    static_assert(trapped_calls.size() + filtered_calls.size() <= 80);
    std::map<std::uint32_t, Instructions> verdicts;
    for (const auto& call : trapped_calls) {
        if ((call.action == Action::mount && !scope.mounts) ||
            (is_only_observed(call.action, scope) && !scope.observes))
            continue;
        Instructions& verdict = verdicts[static_cast<std::uint32_t>(call.number)] = {notify};
        if (call.action == Action::user_namespace) {
            verdict = notify_with_bits(position_of_clone_flags(call.number), CLONE_NEWUSER);
        } else if (call.flags != no_argument && !scope.observes) {
            verdict = notify_with_bits(call.flags, write_flags);
        }
    }
    for (const auto& call : filtered_calls) {
        if (scope.observes) verdicts[static_cast<std::uint32_t>(call.number)] = {notify};
    }
    Instructions filter{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                        {BPF_JMP | BPF_JGT | BPF_K, 0, 1, max_known_number},
                        notify};
    add_search(filter, std::vector<std::pair<std::uint32_t, Instructions>>(verdicts.begin(), verdicts.end()));
    return filter;
}

// From Linux 5.19 on, a signal no longer interrupts a call that sbxc has received. The older flag changes
// nothing here, but proves a kernel that can let a call go on.
Descriptor load_filter(Instructions filter) {
    const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return {};
    for (const unsigned flag : {filter_flag_wait_killable, filter_flag_tsync_esrch}) {
        Descriptor listener(static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                                                       SECCOMP_FILTER_FLAG_NEW_LISTENER | flag, &program)));
        if (listener || errno != EINVAL) return listener;
    }
    return {};
}

bool read_memory(pid_t thread, std::uint64_t address, void* into, std::size_t size) {
    const iovec local{into, size};
    const iovec remote{std::bit_cast<void*>(static_cast<std::uintptr_t>(address)), size};
    return ::process_vm_readv(thread, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
}

// In pieces that never cross a page, since the next page may not be mapped.
std::optional<std::string> read_string(pid_t thread, std::uint64_t address) {
    constexpr std::uint64_t page = 4096;
    std::array<char, 512> piece;
    for (std::string text; text.size() < PATH_MAX;) {
        const std::size_t size = std::min<std::uint64_t>(piece.size(), page - address % page);
        if (!read_memory(thread, address, piece.data(), size)) break;
        const std::size_t length = ::strnlen(piece.data(), size);
        text.append(piece.data(), length);
        if (length < size) return text;
        address += size;
    }
    return std::nullopt;
}

std::optional<Path> resolve_claim(pid_t thread, int directory, const std::optional<std::string>& name) {
    if (!name || name->empty()) return std::nullopt;
    if (name->starts_with('/')) return Path::parse(*name, Platform::posix);
    const std::string link = directory == AT_FDCWD ? formatted("/proc/{}/cwd", thread)
                                                   : formatted("/proc/{}/fd/{}", thread, directory);
    std::array<char, PATH_MAX> text;
    const auto length = ::readlink(link.c_str(), text.data(), text.size());
    if (length <= 0) return std::nullopt;
    return Path::parse(std::string(text.data(), static_cast<std::size_t>(length)) + '/' + *name,
                       Platform::posix);
}

void read_socket_address(FileCall& call, const seccomp_data& data) {
    union {
        sockaddr_un local;
        sockaddr_in v4;
        sockaddr_in6 v6;
    } socket{};
    const std::size_t size = std::min<std::size_t>(static_cast<socklen_t>(data.args[2]), sizeof socket);
    if (!read_memory(call.thread, data.args[1], &socket, size)) return;
    if (socket.local.sun_family == AF_UNIX) {
        const std::string name(socket.local.sun_path,
                               ::strnlen(socket.local.sun_path, sizeof socket.local.sun_path));
        call.target = resolve_claim(call.thread, AT_FDCWD, name);
    } else if (socket.local.sun_family == AF_INET) {
        call.address = {Address::v4(ntohl(socket.v4.sin_addr.s_addr)).host_text(), ntohs(socket.v4.sin_port)};
    } else if (socket.local.sun_family == AF_INET6) {
        call.address = {std::bit_cast<Address>(socket.v6.sin6_addr).host_text(), ntohs(socket.v6.sin6_port)};
    }
}

void read_arguments(FileCall& call, const TrappedCall& trapped, const seccomp_data& data) {
    const auto read_path = [&](const PathArguments& at) -> std::optional<Path> {
        if (at.name == no_argument) return std::nullopt;
        const int directory =
            at.directory == no_argument ? AT_FDCWD : static_cast<int>(data.args[at.directory]);
        const auto name = read_string(call.thread, data.args[at.name]);
        auto path = resolve_claim(call.thread, directory, name);
        call.is_spelled_out = path && path->text() == name;
        return path;
    };
    call.action = trapped.action;
    call.source = read_path(trapped.source);
    call.target = read_path(trapped.target);
    call.follows_link = trapped.follows_link && (trapped.link_flags == no_argument ||
                                                 (data.args[trapped.link_flags] & AT_SYMLINK_NOFOLLOW) == 0);
    if (trapped.number == SYS_bind || trapped.number == SYS_connect) read_socket_address(call, data);
    if (trapped.action == Action::symlink) call.link_text = read_string(call.thread, data.args[0]);
    if (trapped.action != Action::open) return;
    std::array<std::uint64_t, 2> how{O_CREAT | O_WRONLY | O_TRUNC, data.args[1]};  // as in creat()
    if (trapped.flags != no_argument) how = {data.args[trapped.flags], data.args[trapped.flags + 1]};
    if (trapped.number == SYS_openat2 && !read_memory(call.thread, data.args[2], how.data(), sizeof how))
        how = {};
    call.flags = static_cast<int>(how[0]);
    call.mode = static_cast<unsigned>(how[1]);
    if ((call.flags & write_flags) == 0) call.action = Action::read;
}

}  // namespace

Descriptor load_call_filter(Broker::Scope scope) {
    return load_filter(make_filter(scope));
}

void describe_call(FileCall& call, const seccomp_data& data, Broker::Scope scope) {
    const auto* trapped = std::ranges::find(trapped_calls, long{call.number}, &TrappedCall::number);
    if (trapped != trapped_calls.end()) read_arguments(call, *trapped, data);
    if (std::ranges::count(filtered_calls, long{call.number}, &FilteredCall::number) > 0)
        call.action = Action::filtered;
    call.is_only_observed = is_only_observed(call.action, scope);
}

}  // namespace sbxc::broker
