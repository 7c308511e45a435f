#pragma once

#include <sys/resource.h>

#include <cerrno>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/base/linux/descriptor.h"
#include "compiler/base/path.h"

// Small helpers over descriptors. All that they make is close-on-exec.
namespace sbxc::os {

template <typename Call>
auto retry_on_eintr(const Call& call) {
    auto result = call();
    while (result < 0 && errno == EINTR) result = call();
    return result;
}

// False, with errno set, on failure. Waits where the descriptor does not block.
[[nodiscard]] bool write_all(int descriptor, std::string_view bytes);
// To the end, or until there is more than `most`. Nothing, with errno set, on failure.
std::optional<std::string> read_all(int descriptor, std::size_t most);
// For the small files of /proc and /sys.
[[nodiscard]] bool write_small_file(const std::string& name, std::string_view bytes);
std::optional<std::string> read_small_file(const std::string& name);

struct Pipe {
    Descriptor read_end;
    Descriptor write_end;
};
Pipe make_pipe();

// Each message stays whole.
using SocketPair = std::pair<Descriptor, Descriptor>;
SocketPair make_socket_pair();
struct Message {
    std::string text;
    Descriptor descriptor;
};
// Neither waits. `descriptor` may be empty, but `text` not.
[[nodiscard]] bool send_descriptor(int socket, std::string_view text, const Descriptor& descriptor);
Message receive_descriptor(int socket, int flags = 0);

// A file in memory that holds `bytes`, positioned at its start.
Descriptor memory_file(std::string_view bytes);

// Fails with ELOOP if any component is a symbolic link.
Descriptor open_without_links(const Path& path, int flags);

std::optional<Path> real_path(const std::string& name);

// Raises this process's limit on descriptors to the most allowed, while it lives.
class RaisedFdLimit {
public:
    RaisedFdLimit();
    RaisedFdLimit(const RaisedFdLimit&) = delete;
    RaisedFdLimit& operator=(const RaisedFdLimit&) = delete;
    ~RaisedFdLimit();

private:
    std::optional<rlimit> before_;
};

// Leaves a slow close to a thread of the kernel's. That of an inotify instance takes 5 to 20 ms.
void close_in_background(Descriptor descriptor);

// For a forked child. It closes behind the back of any Descriptor.
void close_all_except(std::vector<int> kept);

}  // namespace sbxc::os
