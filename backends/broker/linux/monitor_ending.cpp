// What the Monitor does when the sandbox ends, and what it records so that another process can do that in its
// place.
#include <algorithm>
#include <functional>

#include "backends/broker/linux/monitor.h"
#include "backends/held/linux/entry.h"

namespace sbxc::broker {

// A file must be taken also if this cannot be recorded, which matters only if sbxc is then killed.
void Monitor::record_taking(const held::Item& item, const Path& aside,
                            const std::optional<held::Content>& remainder) {
    Value entry = Value::object({{"taking", item.path}, {"aside", aside}, {"reason", item.reason}});
    try {
        if (remainder) {
            const Path copy = running_.new_file();
            held::write_entry(copy, *remainder, held::Durability::cached);
            entry.add("remainder", copy);
        }
    } catch (const Error&) {
        return;  // the store cannot take the file either
    }
    running_.journal.try_write(entry);
}

// Only once something is at stake, since most launches would pay for it in vain.
void Monitor::start_sweeper() {
    if (!sweeper_) sweeper_.emplace(running_.journal.descriptors(), [this] { recover(); });
}

void Monitor::record(const Value& entry) {
    running_.journal.write(entry);
    replay(entry, {});
}

void Monitor::replay(const Value& entry, Descriptor file) {
    const auto path_at = [&entry](const char* key) { return Path::posix(entry.find(key)->text()); };
    if (const Value* begun = entry.find("begun")) {
        has_begun_ = true;
        if (begun->text() != "alone") private_directories_.moved.emplace();
    }
    if (entry.find("private") != nullptr)
        private_directories_.opened.emplace(path_at("private"), std::move(file));
    if (entry.find("moved") != nullptr)
        private_directories_.moved->insert_or_assign(path_at("moved"), path_at("from"));
    if (entry.find("diverted") != nullptr) diverted_.insert_or_assign(path_at("diverted"), path_at("file"));
    if (entry.find("taking") != nullptr &&
        running_.scanner().disk().status(path_at("aside")).kind != EntryKind::absent) {
        const Path path = path_at("taking");
        const bool lacks_remainder = entry.find("remainder") != nullptr &&
                                     running_.scanner().disk().status(path).kind == EntryKind::absent;
        const auto remainder = lacks_remainder ? held::open_entry(path_at("remainder")) : std::nullopt;
        running_.holder().finish_taking({path, entry.find("reason")->text(), held::sha256_of_entry(path)},
                                        path_at("aside"), remainder);
    }
    running_.planted.replay(entry);
    if (git_) git_->replay(entry);
}

// In a process that sbxc has forked, after sbxc has died. It has none of sbxc's descriptors but the
// journal's.
bool Monitor::recover() {
    for (auto& entry : private_directories_.opened) static_cast<void>(entry.second.release());
    for (auto& entry : taken_) static_cast<void>(entry.second.release());
    private_directories_ = {};
    taken_.clear();
    try {
        const auto take = [this](const Value& entry, Descriptor file) { replay(entry, std::move(file)); };
        if (!running_.journal.read(take) || !has_begun_) return false;
        hold_everything(held::never_quiet);
        running_.holder().report();
        return true;
    } catch (const std::exception& error) {
        running_.request.note(error.what());
        return false;
    }
}

// The steps that keep the host safe come first, and none depends on another's success.
void Monitor::hold_everything(held::QuietSince quiet) {
    held::Holder& holder = running_.holder();
    const auto step = [&holder](const std::function<void()>& work) {
        try {
            work();
        } catch (const std::exception& error) {
            holder.warn(error.what());
        }
    };
    const LaunchRequest& request = running_.request;
    if (git_) step([&] { git_->checkout().remove_mount_points(); });
    if (git_) step([&] { git_->restore_worktrees(); });
    step([&] { running_.planted.hold_all(quiet); });
    if (git_) step([&] { git_->checkout().hold(); });
    for (const auto& entry : diverted_) {
        step([&] {
            if (const auto content = held::open_entry(entry.second))
                holder.rescue({entry.first, "a new file that a tool outside the sandbox would run or obey"},
                              *content);
        });
    }
    for (const auto& entry : taken_) {
        const auto item =
            std::ranges::find(holder.held().rbegin(), holder.held().rend(), entry.first, &held::Item::path);
        const auto content = item == holder.held().rend() ? std::nullopt : held::content_of(entry.second);
        if (!content || content->size > held::max_obeyed_bytes || content->sha256() == item->sha256) continue;
        step([&holder, &content, partial = *item] {
            holder.hold(partial, *content);
            holder.withdraw(partial.id);
        });
    }
    step([&] {
        if (quiet == held::always_quiet) return;
        held::hold_vanishing_files(private_directories_, request.sandbox, request.home, request.workspace,
                                   running_.scanner(), holder);
    });
    running_.remove_files();
}

void Monitor::finish() {
    if (!has_begun_) {
        running_.journal.close();
        return;
    }
    if (watcher_) read_changes();
    if (broker_) broker_->settle();
    hold_everything(quiet_since());
    running_.journal.close();
    if (sweeper_) sweeper_->cancel();
}

}  // namespace sbxc::broker
