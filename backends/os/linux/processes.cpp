#include "backends/os/linux/processes.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

#include "backends/os/linux/io.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::os {
namespace {

long leading_number(std::string_view text) {
    return std::strtol(std::string(text).c_str(), nullptr, 10);
}

pid_t process_number(std::string_view text) {
    return static_cast<pid_t>(leading_number(text));
}

std::vector<pid_t> numbered_entries(const std::string& directory) {
    std::vector<pid_t> numbers;
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(directory.c_str()), ::closedir);
    while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
        if (const pid_t number = process_number(entry->d_name); number > 0) numbers.push_back(number);
    }
    return numbers;
}

// `position` counts from the bracket that ends the name, which may hold any character.
std::optional<long> stat_field(pid_t process, std::size_t position) {
    const auto text = read_small_file(formatted("/proc/{}/stat", process)).value_or("");
    const auto fields = split(std::string_view(text).substr(std::min(text.rfind(')'), text.size())), ' ');
    return fields.size() > position ? std::optional(leading_number(fields[position])) : std::nullopt;
}

// For kernels without CONFIG_PROC_CHILDREN.
std::vector<pid_t> children_by_search(pid_t parent) {
    auto processes = numbered_entries("/proc");
    std::erase_if(processes, [parent](pid_t process) {
        const auto status = status_of(process);
        return !status || status->parent != parent;
    });
    return processes;
}

}  // namespace

std::optional<ProcessStatus> status_of(pid_t process) {
    const auto text = read_small_file(formatted("/proc/{}/status", process));
    if (!text || text->empty()) return std::nullopt;
    ProcessStatus status;
    for (const auto line : split(*text, '\n')) {
        const auto colon = line.find(":\t");
        if (colon == std::string_view::npos) continue;
        const auto key = line.substr(0, colon);
        const auto value = line.substr(colon + 2);
        if (key == "Name") status.name = value;
        if (key == "State" && !value.empty()) status.state = value.front();
        if (key == "PPid") status.parent = process_number(value);
        if (key == "NSpid" && contains(value, "\t"))
            status.inner_id = process_number(split(value, '\t').back());
        if (key == "Threads") status.threads = leading_number(value);
        if (key.ends_with("ctxt_switches")) status.context_switches += leading_number(value);
    }
    return status;
}

std::vector<pid_t> threads_of(pid_t process) {
    return numbered_entries(formatted("/proc/{}/task", process));
}

std::vector<pid_t> children_of(pid_t parent) {
    std::vector<pid_t> children;
    for (const pid_t thread : threads_of(parent)) {
        const auto listed = read_small_file(formatted("/proc/{}/task/{}/children", parent, thread));
        if (!listed && ::access("/proc/thread-self/children", F_OK) != 0) return children_by_search(parent);
        if (!listed) continue;
        for (const auto word : split(*listed, ' ')) {
            if (const pid_t child = process_number(word); child > 0) children.push_back(child);
        }
    }
    return children;
}

std::vector<pid_t> descendants_of(pid_t ancestor) {
    constexpr std::size_t max_processes = 4096;  // or a command that keeps forking would keep this going
    auto found = children_of(ancestor);
    for (std::size_t next = 0; next < found.size() && found.size() < max_processes; ++next) {
        const auto children = children_of(found[next]);
        found.insert(found.end(), children.begin(), children.end());
    }
    return found;
}

bool lacks_controlling_terminal(pid_t process) {
    constexpr std::size_t tty_nr = 5;
    return stat_field(process, tty_nr) == 0;
}

std::optional<pid_t> foreground_group_of(pid_t process) {
    constexpr std::size_t tpgid = 6;
    const auto group = static_cast<pid_t>(stat_field(process, tpgid).value_or(0));
    return group > 1 ? std::optional(group) : std::nullopt;
}

bool is_blocked_in_write(pid_t thread) {
    static constexpr std::array writes{SYS_write,  SYS_writev,   SYS_pwritev2,
                                       SYS_sendto, SYS_sendfile, SYS_sendmsg};
    const auto call = read_small_file(formatted("/proc/{}/syscall", thread));
    return call && std::ranges::find(writes, leading_number(*call)) != writes.end();
}

bool has_unread_input(pid_t process, pid_t other) {
    // The process chooses the file, so only a pipe is really opened.
    const Descriptor input(::open(formatted("/proc/{}/fd/0", process).c_str(), O_PATH | O_CLOEXEC));
    struct stat own{};
    struct stat others{};
    if (::fstat(input.get(), &own) != 0 || !S_ISFIFO(own.st_mode)) return false;
    if (::stat(formatted("/proc/{}/fd/0", other).c_str(), &others) == 0 && own.st_dev == others.st_dev &&
        own.st_ino == others.st_ino) {
        return false;
    }
    const Descriptor pipe(
        ::open(formatted("/proc/self/fd/{}", input.get()).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    int unread = 0;
    return ::ioctl(pipe.get(), FIONREAD, &unread) == 0 && unread > 0;
}

}  // namespace sbxc::os
