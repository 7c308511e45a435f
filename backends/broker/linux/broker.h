#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "backends/held/planted.h"
#include "backends/os/linux/reaper.h"
#include "compiler/model/host_rule.h"

namespace sbxc::broker {

// A system call that waits for sbxc's answer. Another thread can change a path after sbxc has read it, so
// the paths are only what the caller claims, and nothing may be enforced by them.
struct FileCall {
    enum class Action {
        open,
        truncate,
        make_directory,
        make_node,
        symlink,
        link,
        rename,
        remove,
        mount,
        unknown,
        // These come only where the broker observes.
        look,
        read,
        execute,
        change,  // of a mode or of times
        connect,
        user_namespace,
        filtered
    };

    std::uint64_t id = 0;
    pid_t thread = 0;
    int number = 0;
    Action action = Action::unknown;
    std::optional<Path> target{};  // inside the sandbox, with no link followed
    std::optional<Path> source{};  // of a rename or a hard link
    int flags = 0;                 // of an open
    unsigned mode = 0;
    std::optional<std::string> link_text{};  // of a symlink
    std::optional<Destination> address{};    // of a connect or a bind on the network
    bool is_spelled_out = false;             // the caller gave exactly the text of `target`
    bool follows_link = true;
    bool is_only_observed = false;  // it would not have come otherwise, and it makes no file
};

using Action = FileCall::Action;

// How sbxc answers a call, if it does not let the kernel go on.
struct Reply {
    int error_number = 0;
    Descriptor file{};  // what an open() returns
};

// Gets every system call of the sandbox that can create a name or open a file for writing, through a
// seccomp listener. It thereby knows the times at which the sandbox cannot have made a file.
class Broker {
public:
    struct Scope {
        bool mounts = false;  // the command may make user namespaces, and so have an overlay create files
        bool removals = false;
        bool observes = false;  // also every call that names a path or an address; see filtered_calls.h
    };
    // Makes the child load the filter.
    Broker(os::Child& child, Scope scope);

    // Readable once the child has loaded the filter, or has failed to.
    [[nodiscard]] int handover() const { return handover_.get(); }
    // False if the host gives no listener: before Linux 5.7, or where the caller has one already.
    bool take_listener();
    [[nodiscard]] int listener() const { return listener_.get(); }

    // Waits at most that long. Nothing if no call came.
    std::optional<FileCall> receive(std::chrono::microseconds timeout);
    // Waits until that timerfd expires. This is cheaper, since the kernel sets no timer for each call.
    std::optional<FileCall> receive(const Descriptor& timer);

    // One of these answers each call. allow() refuses what the sandbox's filter has left to the broker.
    void allow(const FileCall& call);
    void answer(const FileCall& call, const Reply& reply);

    // Calls before this one were bwrap's. `root` is the sandbox's, and must outlive the broker.
    void begin(const Descriptor& root);
    // Looks which of the allowed calls have returned by now.
    void settle();
    // Lets no call go on, and waits briefly for the allowed ones to return. If they have, the sandbox can
    // open no file for writing before the next allow().
    [[nodiscard]] bool await_quiet();
    [[nodiscard]] bool is_orphaned() const { return is_orphaned_; }  // no process has the filter any more
    [[nodiscard]] bool has_queued_calls() const { return !queued_.empty(); }
    [[nodiscard]] bool has_calls_under_way() const { return !under_way_.empty(); }
    [[nodiscard]] held::QuietSince quiet_since() const;

private:
    struct Allowed {
        int number;
        std::optional<std::string> transfers{};  // the thread's count of reads and writes, at the last look
    };
    std::optional<FileCall> take_queued();
    std::optional<FileCall> read_call(std::optional<std::chrono::microseconds> timeout, int timer = -1);
    [[nodiscard]] bool answer_with(const FileCall& call, const Descriptor& file) const;
    bool open_device(const FileCall& call);
    static bool has_returned(pid_t thread, Allowed& call);

    Scope scope_;
    Descriptor handover_;
    Descriptor childs_end_;
    Descriptor listener_;
    const Descriptor* root_ = nullptr;    // once the command has begun
    std::map<pid_t, Allowed> under_way_;  // by thread
    std::deque<FileCall> queued_;
    held::QuietSince quiet_since_ = held::never_quiet;
    bool is_orphaned_ = false;
    bool has_mounted_ = false;
};

}  // namespace sbxc::broker
