#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

// What /proc tells of other processes. Any of them may end while it is looked at.
namespace sbxc::os {

struct ProcessStatus {
    std::string name;
    char state = 0;  // as ps shows it
    pid_t parent = 0;
    pid_t inner_id = 0;  // its id in its own PID namespace, if that lies below ours
    long threads = 0;
    long context_switches = 0;
};

// Of a process or a thread. Nothing once it is gone.
std::optional<ProcessStatus> status_of(pid_t process);

std::vector<pid_t> threads_of(pid_t process);
std::vector<pid_t> children_of(pid_t parent);
std::vector<pid_t> descendants_of(pid_t ancestor);

bool lacks_controlling_terminal(pid_t process);
// The foreground process group of the process's controlling terminal.
std::optional<pid_t> foreground_group_of(pid_t process);

bool is_blocked_in_write(pid_t thread);
// Whether its standard input is a pipe that holds bytes, and is not the standard input of `other` too.
bool has_unread_input(pid_t process, pid_t other);

}  // namespace sbxc::os
