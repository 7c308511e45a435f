#pragma once

#include <chrono>
#include <map>

#include "backends/broker/linux/broker.h"
#include "backends/broker/linux/running_sandbox.h"
#include "backends/broker/linux/tree_watcher.h"

namespace sbxc::broker {

// Hides the secrets that the host adds during a run, and makes its new protected files read-only. What the
// command has written itself stays as it is.
class LiveMasks {
public:
    explicit LiveMasks(RunningSandbox& running) : running_(running) {}

    // The command is about to write to this path of the host.
    void claim(const Path& path, const FileCall& call);
    void follow_rename(const Path& from, const Path& to);
    // Whether the command has caused this change. If it has not, the file is no longer the command's.
    bool explains(const TreeWatcher::Change& change, held::QuietSince quiet);
    // Once no call is under way, a claim to a file that is not there must not count for one of the host's.
    void recheck(const Path& path);
    void drop_failed_claims();

    // Without claims, every new secret counts as the host's, and every new socket as the command's.
    // Returns a path that cannot be covered, if there is one.
    std::optional<Path> cover(SensitivePaths found, bool has_claims);
    // Gives a generated file new content.
    bool renew(const Path& inside, const std::string& content);
    void set_ignored_in_git(const Path& path, bool is_ignored);

private:
    using Clock = std::chrono::steady_clock;
    struct Claim {
        int unfinished_writes = 0;
        bool awaits_creation = true;
        Clock::time_point last{};
        bool is_tree = false;  // it came by a rename, with all that it holds
    };

    [[nodiscard]] bool is_own(Path path) const;
    [[nodiscard]] std::set<Path> dropped_masks() const;
    [[nodiscard]] bool needs_mask(const Path& path, const Secret& secret, bool has_claims,
                                  bool was_dropped) const;
    std::optional<Path> mount_changes(const Sandbox& next);

    RunningSandbox& running_;
    std::map<Path, Claim> claims_;
    std::set<Path> unchecked_;
    std::map<Path, std::map<Path, std::string>> ignored_;  // the text that was added to each generated file
    std::map<Path, Path> generated_;  // the file that each path shows, of those that have changed
};

}  // namespace sbxc::broker
