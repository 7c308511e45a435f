#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "compiler/base/linux/descriptor.h"
#include "compiler/base/path.h"

namespace sbxc::os {

struct Child {
    Path program;
    std::vector<std::string> argv;
    std::vector<std::string> environment{};  // NAME=VALUE
    std::vector<int> inherited{};            // under their own numbers; all others above 2 are closed
    std::function<void()> prepare{};         // runs in the child, just before the program; may throw
    std::function<void()> clean_up{};        // runs once all is over, even if sbxc was killed
    // Runs after that, once the Reaper is destroyed or sbxc has died. Of sbxc's descriptors, it has only
    // standard error and these.
    std::function<void()> recover{};
    std::vector<int> kept_for_recovery{};
    std::optional<std::int64_t> timeout_seconds{};
};

// A process between sbxc and a child. When the child ends, or sbxc does, however that happens, it kills
// every descendant. bwrap's own --die-with-parent misses a parent that dies early.
class Reaper {
public:
    using Streams = std::array<int, 3>;
    struct Ending {
        int status = 0;  // the child's, 128+n after signal n
        bool timed_out = false;
        std::string unfinished{};  // the names of the processes that were killed at work
    };

    Reaper(const Child& child, const Streams& streams);
    Reaper(const Reaper&) = delete;
    Reaper& operator=(const Reaper&) = delete;
    ~Reaper();

    // Readable once no descendant is left.
    [[nodiscard]] int descriptor() const { return control_socket_.get(); }
    // Just before the command starts, with any process of its sandbox. See CommandWatcher.
    void watch_command(pid_t process);
    void kill_all() const;
    // The same, but leaves out the child's `clean_up`, for a child that is to be started again.
    void kill_without_cleanup() const;
    // Waits. Throws if the child could not be started.
    Ending finish();

private:
    void kill_orphans() const;

    Descriptor first_;  // a pidfd of the sandbox's first process
    Descriptor control_socket_;
    Descriptor lifeline_;  // never written to
    pid_t process_ = -1;
};

struct Captured {
    int status = 0;
    std::string output;  // both streams
};

// Runs a child with no input, and kills it after `timeout`.
Captured capture(const Child& child, std::chrono::milliseconds timeout = std::chrono::seconds(20));

}  // namespace sbxc::os
