#include "backends/os/linux/io.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>

#include "compiler/base/error.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"

namespace sbxc::os {
namespace {

bool may_try_again(int descriptor, short event) {
    if (errno != EAGAIN) return errno == EINTR;
    pollfd wanted{descriptor, event, 0};
    return ::poll(&wanted, 1, -1) >= 0 || errno == EINTR;
}

// For kernels before 5.6, and filters that refuse openat2.
Descriptor open_by_components(const Path& path, int flags) {
    if (path.is_root()) return Descriptor(::open("/", flags | O_CLOEXEC));
    const Descriptor parent = open_by_components(path.parent(), O_PATH);
    if (!parent) return {};
    Descriptor opened(
        ::openat(parent.get(), std::string(path.name()).c_str(), flags | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    if (opened && (::fstat(opened.get(), &status) != 0 || S_ISLNK(status.st_mode))) {
        opened.reset();
        errno = ELOOP;
    }
    return opened;
}

}  // namespace

bool write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto written = ::write(descriptor, bytes.data(), bytes.size());
        if (written >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(written));
        } else if (!may_try_again(descriptor, POLLOUT)) {
            return false;
        }
    }
    return true;
}

std::optional<std::string> read_all(int descriptor, std::size_t most) {
    std::string bytes;
    std::array<char, 16 * limits::kibibyte> buffer;  // unfilled, since most reads touch one page of it
    while (bytes.size() <= most) {
        const auto count = ::read(descriptor, buffer.data(), buffer.size());
        if (count == 0) break;
        if (count > 0) {
            bytes.append(buffer.data(), static_cast<std::size_t>(count));
        } else if (!may_try_again(descriptor, POLLIN)) {
            return std::nullopt;
        }
    }
    return bytes;
}

bool write_small_file(const std::string& name, std::string_view bytes) {
    const Descriptor file(::open(name.c_str(), O_WRONLY | O_CLOEXEC));
    return file && write_all(file.get(), bytes);
}

std::optional<std::string> read_small_file(const std::string& name) {
    const Descriptor file(::open(name.c_str(), O_RDONLY | O_CLOEXEC));
    return file ? read_all(file.get(), limits::document_bytes) : std::nullopt;
}

Pipe make_pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw system_failure("make a pipe", errno);
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

SocketPair make_socket_pair() {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw system_failure("make a socket pair", errno);
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

bool send_descriptor(int socket, std::string_view text, const Descriptor& descriptor) {
    iovec content{const_cast<char*>(text.data()), text.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{nullptr, 0, &content, 1, control.data(), descriptor ? control.size() : 0, 0};
    if (cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
        const int number = descriptor.get();
        *rights = {CMSG_LEN(sizeof number), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(CMSG_DATA(rights), &number, sizeof number);
    }
    return ::sendmsg(socket, &header, MSG_NOSIGNAL | MSG_DONTWAIT) >= 0;
}

Message receive_descriptor(int socket, int flags) {
    std::array<char, limits::path_bytes> text;
    iovec content{text.data(), text.size()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{nullptr, 0, &content, 1, control.data(), control.size(), 0};
    const auto size = ::recvmsg(socket, &header, flags | MSG_CMSG_CLOEXEC | MSG_DONTWAIT);
    if (size <= 0) return {};
    int number = -1;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&header))
        std::memcpy(&number, CMSG_DATA(rights), sizeof number);
    return {std::string(text.data(), static_cast<std::size_t>(size)), Descriptor(number)};
}

Descriptor memory_file(std::string_view bytes) {
    Descriptor file(::memfd_create("sbxc", MFD_CLOEXEC));
    if (!file || !write_all(file.get(), bytes) || ::lseek(file.get(), 0, SEEK_SET) != 0) {
        throw system_failure("make a file in memory", errno);
    }
    return file;
}

Descriptor open_without_links(const Path& path, int flags) {
    open_how how{};
    how.flags = static_cast<unsigned>(flags | O_CLOEXEC);
    how.resolve = RESOLVE_NO_SYMLINKS;
    Descriptor opened(
        static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.text().c_str(), &how, sizeof how)));
    return opened || (errno != ENOSYS && errno != EPERM) ? std::move(opened)
                                                         : open_by_components(path, flags);
}

std::optional<Path> real_path(const std::string& name) {
    std::array<char, PATH_MAX> real{};
    if (::realpath(name.c_str(), real.data()) == nullptr) return std::nullopt;
    return Path::posix(real.data());
}

RaisedFdLimit::RaisedFdLimit() {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    before_ = limit;
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

RaisedFdLimit::~RaisedFdLimit() {
    if (before_) ::setrlimit(RLIMIT_NOFILE, &*before_);
}

// The descriptor is queued on a socket that is queued on itself, so only the kernel's collector can free
// both.
void close_in_background(Descriptor descriptor) {
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
    const Descriptor sender(ends[0]);
    const Descriptor receiver(ends[1]);
    const std::array queued{descriptor.get(), receiver.get()};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof queued)> control{};
    msghdr message{};
    message.msg_control = control.data();
    message.msg_controllen = control.size();
    auto* header = reinterpret_cast<cmsghdr*>(control.data());
    header->cmsg_len = CMSG_LEN(sizeof queued);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(header), queued.data(), sizeof queued);
    ::sendmsg(sender.get(), &message, 0);
    descriptor.reset();
}

void close_all_except(std::vector<int> kept) {
    std::ranges::sort(kept);
    kept.push_back(INT_MAX);
    int first = 0;
    for (const int next : kept) {
        if (first < next && ::syscall(SYS_close_range, first, next - 1, 0) != 0) {
            // Before Linux 5.9. A descriptor may lie above a limit that was lowered later.
            const auto end = std::min<long>(next, std::max(::sysconf(_SC_OPEN_MAX), 65536L));
            for (int number = first; number < end; ++number) ::close(number);
        }
        if (next != INT_MAX) first = std::max(first, next + 1);
    }
}

}  // namespace sbxc::os
