#pragma once

#include <sys/types.h>

#include <functional>

// Runs a function in a vfork() child. The child shares our memory, and the calling thread blocks until the
// child execs or exits. The child has its own descriptors, directories, limits and namespaces.
namespace sbxc::os {

// Returns the child's id once `work` has executed a program or has returned an exit status. If `work` throws,
// the status is 1. Negative, with errno set, if no child could be made.
pid_t vfork_run(const std::function<int()>& work);

// A status from waitpid as a shell gives it: 128+n after signal n.
int shell_status(int wait_status);

// Runs `work` in such a child, and returns its result: false if it throws. The descriptors that `work` opens
// and closes are this process's too.
bool run_in_child(std::function<bool()> work);

}  // namespace sbxc::os
