#pragma once

#include <sys/types.h>

#include <functional>

#include "compiler/base/linux/descriptor.h"

namespace sbxc::bwrap {

// The mounts of a sandbox, as reached from outside it.
class MountNamespace {
public:
    // `process` is the sandbox's process 1, by its id on the host.
    explicit MountNamespace(pid_t process);
    MountNamespace(const MountNamespace&) = delete;
    MountNamespace& operator=(const MountNamespace&) = delete;
    ~MountNamespace();

    [[nodiscard]] pid_t process() const { return process_; }
    // False if the host does not let sbxc in, or the process had ended already.
    [[nodiscard]] bool is_open() const { return static_cast<bool>(mount_namespace_); }

    // Call it after bwrap has made its mounts. False, with errno set, on failure.
    bool open_root();
    // The same, but throws if the host forbids it. No mask could then be watched.
    void require_access();
    [[nodiscard]] const Descriptor& root() const { return root_; }

    // Runs `work` in a child that has joined the sandbox's user namespace, and returns its result. There the
    // child may mount, and bypasses the modes of the user's files.
    bool run_in_userns(const std::function<bool()>& work) const;
    // Call it from `work`. The child's root becomes the sandbox's root, and its working directory the host's
    // /proc.
    [[nodiscard]] bool enter() const;

private:
    pid_t process_;
    Descriptor mount_namespace_;
    Descriptor host_proc_;
    Descriptor root_;
};

}  // namespace sbxc::bwrap
