#include "backends/broker/linux/live_masks.h"

#include "compiler/base/error.h"
#include "compiler/scan/sensitive/git_files.h"
#include "compiler/scan/sensitive/masks.h"
#include "compiler/scan/sensitive/staged_objects.h"

namespace sbxc::broker {

void LiveMasks::claim(const Path& path, const FileCall& call) {
    Scanner& scanner = running_.scanner();
    const Path real = scanner.examine(path.parent()).target.value_or(path.parent()) / path.name();
    Claim& entry = claims_[real];
    unchecked_.insert(real);
    entry.last = Clock::now();
    entry.awaits_creation = true;
    entry.is_tree = entry.is_tree || call.action == Action::rename;
    if (call.action == Action::open || call.action == Action::rename) ++entry.unfinished_writes;
    // A link of a secret's name makes its target a secret. It must not make a secret the command's.
    const auto target = call.link_text ? real.parent().resolve(*call.link_text) : std::nullopt;
    if (target && scanner.relevance(*target) == Relevance::none) claims_[*target].last = entry.last;
}

void LiveMasks::follow_rename(const Path& from, const Path& to) {
    std::map<Path, Claim> moved;
    for (auto entry = claims_.lower_bound(from);
         entry != claims_.end() && entry->first.text().starts_with(from.text()); ++entry) {
        if (from.contains(entry->first))
            moved.emplace(to / entry->first.below(from),
                          Claim{entry->second.unfinished_writes, true, Clock::now()});
    }
    claims_.merge(moved);
}

// inotify does not say who made a change. Each open for writing accounts for one close, whenever that comes.
bool LiveMasks::explains(const TreeWatcher::Change& change, held::QuietSince quiet) {
    // A file in a new directory can be reported twice.
    constexpr std::chrono::milliseconds max_repetition_delay{250};
    const auto found = claims_.find(change.path);
    if (found == claims_.end()) return false;
    if (held::birth_time(change.path) > quiet) {
        claims_.erase(found);
        return false;
    }
    Claim& entry = found->second;
    const bool ends_write = change.kind == TreeWatcher::Change::Kind::written || change.is_whole;
    const bool is_explained = ends_write
                                  ? entry.unfinished_writes-- > 0
                                  : entry.awaits_creation || Clock::now() - entry.last < max_repetition_delay;
    entry.awaits_creation = false;
    entry.last = Clock::now();
    if (!is_explained) claims_.erase(found);
    return is_explained;
}

void LiveMasks::recheck(const Path& path) {
    if (claims_.contains(path)) unchecked_.insert(path);
}

void LiveMasks::drop_failed_claims() {
    for (const auto& path : std::exchange(unchecked_, {})) {
        if (running_.scanner().disk().status(path).kind == EntryKind::absent) claims_.erase(path);
    }
}

bool LiveMasks::is_own(Path path) const {
    if (claims_.contains(path)) return true;
    for (; !path.is_root(); path.ascend()) {
        if (const auto found = claims_.find(path); found != claims_.end() && found->second.is_tree)
            return true;
    }
    return false;
}

// The launch leaves out the mask of a file that has been removed since the scan.
std::set<Path> LiveMasks::dropped_masks() const {
    const MountTable& planned = running_.request.sandbox.files;
    std::set<Path> dropped;
    for (const auto& [path, rule] : planned.rules()) {
        if (!rule.hides() || running_.sandbox.files.rules().contains(path)) continue;
        if (const auto parent = planned.host_path(path.parent())) dropped.insert(*parent / path.name());
    }
    return dropped;
}

bool LiveMasks::needs_mask(const Path& path, const Secret& secret, bool has_claims, bool was_dropped) const {
    // The command may have staged a secret of its own.
    if (secret.rule == "unlistable" || secret.rule == staged_object_rule || is_own(path)) return false;
    const auto& before = running_.scanner().sensitive().secrets;
    if (const auto known = before.find(path); known != before.end() && !was_dropped)
        return known->second.committed;
    return has_claims || secret.kind == FileKind::file || secret.kind == FileKind::directory;
}

std::optional<Path> LiveMasks::cover(SensitivePaths found, bool has_claims) {
    const std::set<Path> dropped = dropped_masks();
    std::erase_if(found.secrets, [&](const auto& entry) {
        return !needs_mask(entry.first, entry.second, has_claims, dropped.contains(entry.first));
    });
    for (auto& [path, secret] : found.secrets) {
        secret.tracked_visible.clear();
        secret.tracked_hidden.clear();
    }
    // A repository that the command has made stays writable.
    found.repositories = running_.scanner().sensitive().repositories;
    Sandbox next = running_.sandbox;
    apply_masks(next, found, MaskScope::all);
    return mount_changes(next);
}

// The directories above a new mount do not become mount points, as they do at the launch: a process that
// works in such a directory would not see any later mount in it.
std::optional<Path> LiveMasks::mount_changes(const Sandbox& next) {
    Sandbox& sandbox = running_.sandbox;
    for (const auto& [path, rule] : next.files.rules()) {
        const auto old = sandbox.files.rules().find(path);
        if (rule.kind == MountKind::write || (old != sandbox.files.rules().end() && old->second == rule))
            continue;
        if (rule.hides()) sandbox.files.erase_below(path);
        sandbox.files.set(path, rule);
        if (!running_.mounter.guard(path)) return path;
    }
    for (const auto& [path, file] : next.launch_options.generated) {
        const auto old = sandbox.launch_options.generated.find(path);
        const auto shown = generated_.find(path);
        const bool is_current = old != sandbox.launch_options.generated.end() && old->second == file &&
                                (shown == generated_.end() || running_.shows(path, shown->second));
        // On failure the mask or the older text stays, and neither holds a secret.
        if (!is_current) renew(path, file.content);
    }
    return std::nullopt;
}

bool LiveMasks::renew(const Path& inside, const std::string& content) {
    running_.sandbox.launch_options.generated[inside].content = content;
    try {
        const Path file = running_.new_file();
        held::write_entry(file, held::Content::of_text(content, 0444), held::Durability::cached);
        generated_.insert_or_assign(inside, file);
        return running_.mounter.show(inside, file, {});
    } catch (const Error& error) {
        running_.note("cannot bring " + inside.text() + " up to date in the sandbox: " + error.message());
        return false;
    }
}

void LiveMasks::set_ignored_in_git(const Path& path, bool is_ignored) {
    if (ignored_.contains(path) == is_ignored) return;
    Sandbox next = running_.sandbox;
    auto& generated = next.launch_options.generated;
    if (is_ignored) {
        ignore_in_git(next, running_.scanner().sensitive(), path);
        for (const auto& [file, old] : running_.sandbox.launch_options.generated) {
            if (generated.at(file) != old)
                ignored_[path][file] = generated.at(file).content.substr(old.content.size());
        }
    } else {
        for (const auto& [file, lines] : ignored_.at(path)) {
            std::string& text = generated.at(file).content;
            text.erase(std::min(text.rfind(lines), text.size()), lines.size());
        }
        ignored_.erase(path);
    }
    mount_changes(next);
}

}  // namespace sbxc::broker
