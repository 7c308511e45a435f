#pragma once

#include <sys/types.h>

#include <functional>
#include <map>
#include <set>
#include <vector>

#include "backends/bwrap/posix/pin_alarm.h"
#include "compiler/base/posix/descriptor.h"
#include "compiler/sandbox/sandbox.h"

namespace sbxc::bwrap {

// A mount falls off when the host replaces the file under it, as editors and `git config` do. This puts it
// back. It listens through dnotify, which, unlike inotify, has no limit per user and takes no time to close.
class GuardWatch {
public:
    // `freeze(true)` must halt the command, and `freeze(false)` let it go on.
    GuardWatch(const Sandbox& sandbox, std::map<Path, Path> spares, std::function<void(bool)> freeze);

    // Each becomes readable when look() has work to do.
    [[nodiscard]] std::vector<int> descriptors() const;

    // While the command is held back. Throws if a pin is being replaced even now.
    void attach(pid_t process);
    // Once the command has started, these return a path whose guard is lost, if there is one.
    std::optional<Path> begin();
    std::optional<Path> look();

private:
    struct Directory {
        Path host;
        Descriptor opened{};
        std::vector<Path> guards{};
        std::set<Path> children{};
    };

    void add_guard(const Path& path);
    bool listen(const Path& inside, Directory& directory);
    void fall_back_on_ticks();
    void check(const Path& inside, bool deeply);
    [[nodiscard]] bool has_fallen_off(const Path& guard) const;
    bool put_back(const Path& guard);
    void await_mounts();
    [[nodiscard]] std::optional<Path> missing_pin() const;
    void restore_pins();

    const Sandbox& sandbox_;
    std::map<Path, Path> spares_;
    std::function<void(bool)> freeze_;
    std::map<Path, Directory> directories_;  // by the path inside
    std::map<int, Path> by_descriptor_;
    std::set<Path> tops_;
    std::map<Path, Descriptor> tops_inside_;
    Descriptor signals_;
    Descriptor ticks_;
    pid_t process_ = -1;
    Descriptor mount_namespace_;
    Descriptor root_;
    std::vector<Path> covering_pins_;  // whose mounts stand on files of the host
    std::optional<PinAlarm> alarm_;
    std::optional<Path> lost_;
};

}  // namespace sbxc::bwrap
