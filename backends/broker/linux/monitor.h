#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "backends/broker/linux/git_calls.h"
#include "backends/broker/linux/observer.h"
#include "backends/broker/linux/package_removal.h"
#include "backends/broker/linux/sweeper.h"
#include "backends/held/linux/vanishing.h"
#include "backends/os/linux/supervisor.h"

namespace sbxc::broker {

// Follows one launch, and sees to it that the command leaves nothing for the host to run, loses no file, and
// finds no new secret. It only ever narrows: the mounts enforce, with it and without it.
class Monitor {
public:
    // `live` is the back end's copy of the request's sandbox.
    Monitor(const LaunchRequest& request, Sandbox& live, os::Supervisor& supervisor);
    Monitor(const Monitor&) = delete;
    Monitor& operator=(const Monitor&) = delete;
    ~Monitor();

    // Before the child is started. The broker needs a sandbox whose own filter refuses other ABIs and
    // io_uring.
    void prepare(os::Child& child, bool with_broker);
    // When the sandbox is built, and the command not yet released. `process` is any of the sandbox's.
    // Without a mounter, the sandbox's mounts stay as they are.
    void begin(pid_t process, Mounter mounter);
    // After begin(): whether the broker refuses the calls of filtered_calls.h, in place of the sandbox's
    // filter.
    [[nodiscard]] bool refuses_filtered_calls() const { return broker_ && observes_all(); }
    // Once nothing of the sandbox runs. It never throws.
    void finish();

private:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] bool observes_all() const;
    void on_calls();
    void serve(const FileCall& call);
    std::optional<Reply> inspect(const FileCall& call);
    std::optional<Reply> divert(const FileCall& call, const Path& host);
    void note_move(const Path& from, const Path& to);

    void start_watching();
    void read_changes();
    void look_at(Clock::time_point time);
    void look();
    void on_timer();
    void set_timer();
    [[nodiscard]] held::QuietSince quiet_since() const;

    void start_sweeper();
    void record(const Value& entry);
    void record_taking(const held::Item& item, const Path& aside,
                       const std::optional<held::Content>& remainder);
    void replay(const Value& entry, Descriptor file);
    bool recover();
    void hold_everything(held::QuietSince quiet);

    RunningSandbox running_;
    os::Supervisor& supervisor_;
    LiveMasks masks_;
    PackageRemoval packages_{running_};
    std::optional<Broker> broker_;
    std::optional<GitCalls> git_;       // with the broker
    std::optional<Observer> observer_;  // likewise
    std::optional<TreeWatcher> watcher_;
    bool has_begun_ = false;

    Descriptor timer_;
    std::optional<Clock::time_point> watch_at_;
    std::optional<Clock::time_point> look_at_;
    std::optional<Clock::time_point> settle_at_;
    int recent_calls_ = 0;  // since the last pause, or the start of the last burst
    bool sees_removals_ = false;
    bool is_look_urgent_ = false;
    Clock::duration settle_delay_{};
    Clock::time_point rested_at_;  // from the last look

    held::PrivateDirectories private_directories_;
    std::map<Path, Path> diverted_;     // the file that the command got, by the path that it meant
    std::map<Path, Descriptor> taken_;  // the command may still be writing to these
    int takings_ = 0;
    std::optional<Sweeper> sweeper_;
};

}  // namespace sbxc::broker
