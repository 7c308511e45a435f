#include "backends/broker/linux/monitor.h"

#include <fcntl.h>
#include <sys/statvfs.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <functional>

#include "backends/held/linux/entry.h"
#include "compiler/base/format.h"

namespace sbxc::broker {
namespace {

using std::chrono::milliseconds;

// Most commands end sooner, and so pay for no inotify watch.
constexpr milliseconds watch_delay{100};
constexpr milliseconds min_settle_delay{2};
constexpr int max_takings = 5;
constexpr std::size_t max_diverted_files = 1000;

// Nothing in these is a secret of the user's or a file that a tool obeys, and they have very many
// directories.
bool is_bulk(const Path& directory) {
    const auto name = directory.name();
    return name == "node_modules" || name == "site-packages" ||
           (directory.parent().name() == ".git" &&
            (name == "objects" || name == "refs" || name == "logs" || name == "lfs"));
}

}  // namespace

Monitor::Monitor(const LaunchRequest& request, Sandbox& live, os::Supervisor& supervisor)
    : running_(request, live), supervisor_(supervisor), masks_(running_) {
    running_.planted.on_change([this](const Value& change) { running_.journal.try_write(change); });
    running_.holder().before_taking(std::bind_front(&Monitor::record_taking, this));
}

Monitor::~Monitor() {
    running_.planted.on_change({});
    running_.holder().before_taking({});
}

void Monitor::prepare(os::Child& child, bool with_broker) {
    child.kept_for_recovery = running_.journal.descriptors();
    child.recover = [this] {
        if (recover()) running_.journal.close();
    };
    git_.reset();
    broker_.reset();
    if (!with_broker) return;
    const LaunchOptions& options = running_.sandbox.launch_options;
    broker_.emplace(
        child, Broker::Scope{.mounts = options.syscall_filter->user_namespaces,
                             .removals = packages_.find_masks() || options.scan_rules.git == GitLevel::full,
                             .observes = observes_all()});
    git_.emplace(running_, *broker_, masks_);
    supervisor_.watch(broker_->handover(), POLLIN, [this] {
        supervisor_.forget(broker_->handover());
        if (broker_->take_listener()) supervisor_.watch(broker_->listener(), POLLIN, [this] { on_calls(); });
    });
}

bool Monitor::observes_all() const {
    const auto* log = running_.request.accesses;
    return log != nullptr && log->scope == denials::AccessLog::Scope::all;
}

void Monitor::begin(pid_t process, Mounter mounter) {
    running_.mounter = std::move(mounter);
    running_.root.reset(::open(formatted("/proc/{}/root", process).c_str(), O_PATH | O_CLOEXEC));
    const auto keep = [this](const Path& path) {
        Descriptor directory(::openat(running_.root.get(), ("." + path.text()).c_str(), O_PATH | O_CLOEXEC));
        if (directory && running_.journal.write(Value::object({{"private", path}}), directory))
            private_directories_.opened.emplace(path, std::move(directory));
    };
    for (const auto& [path, rule] : running_.sandbox.files.rules()) {
        if (rule.kind == MountKind::scratch || rule.kind == MountKind::dev) keep(path);
    }
    if (struct statvfs root{}; ::fstatvfs(running_.root.get(), &root) == 0 &&
                               (root.f_flag & ST_RDONLY) == 0 &&
                               !running_.sandbox.files.rules().contains(Path()))
        keep(Path());

    timer_.reset(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    if (!timer_) throw system_failure("make a timer", errno);
    supervisor_.watch(timer_.get(), POLLIN, [this] { on_timer(); });
    if (broker_ && broker_->listener() < 0) {
        git_.reset();
        broker_.reset();
    }
    recent_calls_ = 0;
    record(Value::object({{"begun", broker_ ? "with a broker" : "alone"}}));
    if (broker_) {
        broker_->begin(running_.root);
        if (auto* log = running_.request.accesses) observer_.emplace(*log, running_.sandbox, running_.root);
        try {
            git_->checkout().show_held();
        } catch (const Error& error) {
            running_.note("cannot show what is held for git: " + error.message());
        }
        watch_at_ = Clock::now() + watch_delay;
    } else {
        if (running_.sandbox.launch_options.scan_rules.git == GitLevel::full && running_.mounter.guard)
            running_.note(
                "this host gives sbxc no seccomp listener, so git cannot change its config or a protected "
                "file");
        start_watching();
    }
    set_timer();
}

// A command that creates many files calls again within microseconds, so waiting here spares the outer loop.
// Other events wait meanwhile, so only a command that has just made many calls is waited for.
void Monitor::on_calls() {
    constexpr int min_calls_in_a_burst = 8;
    const auto until = Clock::now() + min_settle_delay;
    const bool in_burst = has_begun_ && recent_calls_ >= min_calls_in_a_burst;
    if (in_burst) {
        settle_at_ = until;
        recent_calls_ = 0;
        set_timer();
    }
    do {
        // What the host has made while the sandbox was quiet can be told from the command's only now.
        if (watcher_ && !broker_->has_calls_under_way()) {
            read_changes();
            if (look_at_ && is_look_urgent_) look();
        }
        const auto call =
            in_burst ? broker_->receive(timer_) : broker_->receive(std::chrono::microseconds(0));
        if (!call) break;
        serve(*call);
        ++recent_calls_;
    } while (broker_->has_queued_calls() || (in_burst && Clock::now() < until));
    if (broker_->is_orphaned()) supervisor_.forget(broker_->listener());
    if (!has_begun_) return;
    settle_delay_ = min_settle_delay;
    settle_at_ = Clock::now() + settle_delay_;
    set_timer();
}

void Monitor::serve(const FileCall& call) {
    std::optional<Reply> reply;
    try {
        if (call.target && !call.is_only_observed) reply = inspect(call);
    } catch (const Error& error) {
        running_.note(error.message());
        reply = Reply{EACCES};
    }
    if (observer_) observer_->see(call);
    if (observer_ && reply && reply->error_number == 0) observer_->see_done(call);
    if (reply) {
        broker_->answer(call, *reply);
    } else {
        broker_->allow(call);
    }
}

std::optional<Reply> Monitor::inspect(const FileCall& call) {
    const MountTable& files = running_.sandbox.files;
    const auto host = files.host_path(*call.target);
    const Relevance relevance = host ? running_.scanner().relevance(*host) : Relevance::none;
    if (auto reply = packages_.answer(call)) return reply;
    if (auto reply = git_->answer(call, relevance)) return reply;
    if (call.action == Action::rename && call.source) note_move(*call.source, *call.target);
    if (call.action == Action::remove || files.access(*call.target) != Access::write) return std::nullopt;
    if (host && running_.planted.is_instruction(*host)) start_sweeper();
    if (relevance == Relevance::none && call.action != Action::make_node) return std::nullopt;

    const bool is_new = running_.scanner().disk().status(*host).kind == EntryKind::absent;
    if (relevance == Relevance::reloaded && is_new && call.action != Action::make_directory &&
        running_.has_directory(call.target->parent()))
        return divert(call, *host);
    if (is_new && call.action == Action::open && (call.flags & O_CREAT) == 0) return std::nullopt;
    start_watching();
    masks_.claim(*host, call);
    if (relevance >= Relevance::obeyed) start_sweeper();
    return std::nullopt;
}

// A running tool would load such a file at once. The command gets a file elsewhere, which is held.
std::optional<Reply> Monitor::divert(const FileCall& call, const Path& host) {
    const bool opens = call.action == FileCall::Action::open;
    auto known = diverted_.find(host);
    if (opens && (call.flags & O_CREAT) == 0 && known == diverted_.end()) return std::nullopt;
    if (!opens || (call.flags & O_DIRECTORY) != 0 || diverted_.size() >= max_diverted_files) {
        running_.note(
            formatted("refused to put {} in place, since a tool outside the sandbox would obey it. "
                      "To have it held for review, write to it directly",
                      host.text()));
        return Reply{EACCES};
    }
    if (known == diverted_.end()) {
        const Path file = running_.new_file();
        held::write_entry(file, held::Content::of_text({}, (call.mode & 0755) | S_IRUSR | S_IWUSR),
                          held::Durability::cached);
        running_.journal.write(Value::object({{"diverted", host}, {"file", file}}));
        known = diverted_.emplace(host, file).first;
        start_sweeper();
    }
    Descriptor file = os::open_without_links(known->second, call.flags & (O_ACCMODE | O_APPEND | O_TRUNC));
    return file ? Reply{0, std::move(file)} : Reply{errno};
}

// A move to another file system begins with a rename that fails.
void Monitor::note_move(const Path& from, const Path& to) {
    const MountTable& files = running_.sandbox.files;
    const auto source = files.host_path(from);
    if (const auto target = files.host_path(to)) {
        if (source) masks_.follow_rename(*source, *target);
        return;
    }
    const Path place = running_.has_directory(to) ? to / from.name() : to;
    const auto moved = [this](const Path& path, const Path& origin) {
        record(Value::object({{"moved", path}, {"from", origin}}));
        start_sweeper();
    };
    if (source && files.access(from) == Access::write) moved(place, *source);
    if (source) return;
    std::map<Path, Path> again;
    for (const auto& [path, origin] : *private_directories_.moved) {
        if (from.contains(path)) again.emplace(place / path.below(from), origin);
        if (path.contains(from)) again.emplace(place, origin / from.below(path));
    }
    for (const auto& [path, origin] : again) moved(path, origin);
}

void Monitor::start_watching() {
    watch_at_.reset();
    if (watcher_) return;
    const auto& before = running_.scanner().sensitive().secrets;
    watcher_.emplace(running_.scanner().disk(), [&before](const Path& directory) {
        return is_bulk(directory) || before.contains(directory);
    });
    const auto& roots = running_.scanner().roots();
    std::set<Path> parents;
    for (Path path : running_.planted.guards().paths()) {
        const auto lies_below = [&path](const Path& root) { return root != path && root.contains(path); };
        while (std::ranges::any_of(roots, lies_below) && parents.insert(path.parent()).second) path.ascend();
    }
    for (const auto& parent : parents) watcher_->report_deletions_in(parent);
    sees_removals_ = watcher_->is_complete();
    running_.planted.set_watched(sees_removals_);
    for (const auto& root : roots) watcher_->add_tree(root);
    if (watcher_->descriptor() >= 0) {
        supervisor_.watch(watcher_->descriptor(), POLLIN, [this] {
            read_changes();
            set_timer();
        });
    }
    look_at(Clock::now() + watch_delay);
}

void Monitor::read_changes() {
    using Kind = TreeWatcher::Change::Kind;
    watcher_->read([this](const TreeWatcher::Change& change) {
        if (change.kind == Kind::lost) {
            running_.planted.set_watched(sees_removals_);
            look_at(rested_at_);
            return;
        }
        if (change.kind == Kind::removed) {
            // An editor renames the old file away, and may have made the new one by now.
            running_.planted.forget(change.path);
            masks_.recheck(change.path);
            if (running_.scanner().obeyed().contains(change.path)) look_at(Clock::now() + min_settle_delay);
            return;
        }
        if (!broker_ && running_.planted.is_instruction(change.path)) start_sweeper();
        const Relevance relevance = running_.scanner().relevance(change.path);
        const bool is_special = change.entry == EntryKind::socket || change.entry == EntryKind::fifo;
        if (relevance == Relevance::none && !is_special) return;
        const bool is_own = masks_.explains(change, quiet_since());
        if (relevance >= Relevance::leads_to_reloaded) {
            look_at(Clock::now());
        } else if (!is_own) {
            look_at(rested_at_);
        }
        is_look_urgent_ = is_look_urgent_ || (!is_own && relevance > Relevance::secret);
    });
}

void Monitor::look_at(Clock::time_point time) {
    look_at_ = std::min(look_at_.value_or(time), time);
}

void Monitor::look() {
    const auto started = Clock::now();
    look_at_.reset();
    is_look_urgent_ = false;
    std::optional<Path> last_taken;
    SensitivePaths found = running_.planted.review(quiet_since(), [&](const Path& path) {
        last_taken = path;
        if (taken_.size() < max_diverted_files / 10)
            taken_.insert_or_assign(path, os::open_without_links(path, O_PATH));
    });
    for (const auto& entry : found.protected_paths) watcher_->report_deletions_in(entry.first.parent());
    const auto uncovered =
        running_.mounter.guard ? masks_.cover(std::move(found), broker_.has_value()) : std::nullopt;
    if (uncovered)
        supervisor_.stop(formatted("the host has added {}, and it cannot be covered", uncovered->text()));
    if (last_taken && ++takings_ >= max_takings)
        supervisor_.stop(formatted("the command keeps putting {} in place", last_taken->text()));
    if (running_.planted.has_pending()) start_sweeper();
    if (last_taken) running_.holder().report();

    // At most a fifth of the time goes to looking, and a twentieth where nothing says that it is needed.
    const auto now = Clock::now();
    rested_at_ = now + 4 * (now - started);
    if (!watcher_->is_complete())
        look_at(now + std::max<Clock::duration>(milliseconds(250), 20 * (now - started)));
}

void Monitor::on_timer() {
    std::uint64_t expirations = 0;
    if (::read(timer_.get(), &expirations, sizeof expirations) < 0) return;
    const auto is_due = [now = Clock::now()](const auto& time) { return time && *time <= now; };
    if (is_due(settle_at_)) {
        recent_calls_ = 0;
        broker_->settle();
        if (!broker_->has_calls_under_way()) {
            masks_.drop_failed_claims();
            running_.planted.note_quiet(quiet_since());
        }
        settle_delay_ = std::min<Clock::duration>(2 * settle_delay_, std::chrono::seconds(1));
        const bool is_git_done = settle_delay_ > milliseconds(20);
        if (is_git_done && git_->checkout().has_changes()) git_->checkout().hold();
        settle_at_.reset();
        if (broker_->has_calls_under_way() || git_->checkout().has_changes())
            settle_at_ = Clock::now() + settle_delay_;
    }
    if (is_due(watch_at_)) start_watching();
    if (is_due(look_at_)) look();
    set_timer();
}

void Monitor::set_timer() {
    std::optional<Clock::time_point> next;
    for (const auto& time : {watch_at_, look_at_, settle_at_}) {
        if (time) next = std::min(next.value_or(*time), *time);
    }
    if (!next) return;
    const auto left =
        std::max<std::chrono::nanoseconds>(*next - Clock::now(), std::chrono::nanoseconds(1)).count();
    const itimerspec once{{}, {left / std::nano::den, left % std::nano::den}};
    if (::timerfd_settime(timer_.get(), 0, &once, nullptr) != 0) throw system_failure("set a timer", errno);
}

held::QuietSince Monitor::quiet_since() const {
    return broker_ ? broker_->quiet_since() : held::never_quiet;
}

}  // namespace sbxc::broker
