#include "backends/held/planted.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/scan/git/layout.h"
#include "compiler/scan/sensitive/git_programs.h"

namespace sbxc::held {
namespace {

using Form = Obeyed::Form;

constexpr std::uint64_t max_compared_bytes = 4 * limits::mebibyte;
constexpr std::uint64_t max_remembered_bytes = 16 * limits::mebibyte;
// Each round opens one more level of shut directories, or takes one rank of files.
constexpr int max_rounds = 16;
// File times come from a clock that may lag by one tick of the kernel.
constexpr std::int64_t clock_lag = 10'000'000;

bool is_same(const Content& one, const Content& other) {
    return one.is_link == other.is_link && one.size == other.size && one.size <= max_compared_bytes &&
           one.text() == other.text();
}

std::string describe(const Obeyed& obeyed, bool is_new) {
    return formatted("{} file that a tool outside the sandbox would run or obey ({})",
                     is_new ? "a new" : "a change to a", obeyed.rule);
}

}  // namespace

PlantedFiles::PlantedFiles(const Sandbox& sandbox, Path workspace, Path home, Scanner& scanner,
                           Holder& holder)
    : guards_(sandbox.files, scanner),
      workspace_(std::move(workspace)),
      scanner_(scanner),
      holder_(holder),
      launched_(scanner.disk().now()),
      started_(launched_ - clock_lag),
      writes_from_(started_) {
    is_watched_ = sandbox.platform == Platform::windows;
    is_done_ = std::ranges::none_of(sandbox.files.rules(),
                                    [](const auto& entry) { return entry.second.kind == MountKind::write; });
    if (!is_done_) instructions_.emplace(sandbox, workspace_, std::move(home), scanner, holder);
    for (const auto& [path, obeyed] : scanner.obeyed()) {
        if (obeyed.read_only && obeyed.form != Form::link) {
            if (obeyed.form == Form::git_config) known_.emplace(path, Known{obeyed});
        } else if (!obeyed.in_package && guards_.can_write(path)) {
            expand(path, obeyed, [this](const Path& file, const Obeyed& each) { remember(file, each); });
        }
    }
    for (auto& entry : known_) entry.second.unopened_at = always_quiet;
}

// Building the sandbox usually outlasts a tick. What the user wrote just before the launch is then older than
// all that the command can write.
void PlantedFiles::note_start() {
    writes_from_ = std::min(launched_, scanner_.disk().file_clock());
}

void PlantedFiles::forget(const Path& path) {
    if (guards_.remove(path) && listener_) listener_(Value::object({{"forget", path}}));
}

// If another launch has taken its own file from there, the mount went with it.
void PlantedFiles::forget_ended_guards() {
    const auto was_taken = [this](const Path& path) { return holder_.was_held_since(path, started_); };
    for (const auto& path : guards_.find_ended(is_watched_, was_taken)) forget(path);
}

void PlantedFiles::set_watched(bool is_watched) {
    is_watched_ = false;
    forget_ended_guards();
    is_watched_ = is_watched;
    if (listener_) listener_(Value::object({{"watched", is_watched}}));
}

// A file without a mount that nobody has open for writing now can only be changed by the host, until the
// sandbox's next call.
void PlantedFiles::note_quiet(QuietSince quiet) {
    constexpr std::size_t max_checked_files = 64;
    std::size_t count = 0;
    for (auto& [path, known] : known_) {
        if (quiet == never_quiet || known.obeyed.form == Form::link || guards_.protects(path) ||
            ++count > max_checked_files)
            continue;
        if (is_closed_for_writing(path) &&
            scanner_.disk().status(path).version == known.obeyed.status.version)
            known.unopened_at = quiet;
    }
}

void PlantedFiles::replay(const Value& change) {
    if (const Value* path = change.find("forget")) forget(Path::posix(path->text()));
    if (const Value* watched = change.find("watched")) is_watched_ = watched->text() == "true";
    const Value* path = change.find("accept");
    if (path == nullptr) return;
    const auto number = [&change](const char* key) { return std::stoull(change.find(key)->text()); };
    const FileVersion version{number("device"), number("inode"),
                              static_cast<std::int64_t>(number("changed"))};
    if (change.find("guarded")->text() == "true") guards_.add(Path::posix(path->text()), version);
    replayed_.insert_or_assign(Path::posix(path->text()), version);
}

// A directory without a mount is judged file by file.
void PlantedFiles::expand(const Path& path, Obeyed obeyed,
                          const std::function<void(const Path&, const Obeyed&)>& take) {
    if (obeyed.status.kind != EntryKind::directory) {
        take(path, obeyed);
        return;
    }
    const auto listing = scanner_.disk().list(path);
    if (!listing) return;  // the walk reports it
    if (!obeyed.is_in_git && obeyed.status.version.changed >= started_) emptied_.insert(path);
    for (const auto entry : Entries(listing->entries)) {
        if ((obeyed.is_in_git && entry.name.ends_with(".sample")) ||
            holder_.has_left_aside(path / entry.name))
            continue;
        obeyed.status = scanner_.disk().status(path / entry.name);
        obeyed.form = obeyed.status.kind == EntryKind::link ? Form::link : Form::file;
        expand(path / entry.name, obeyed, take);
    }
}

void PlantedFiles::remember(const Path& path, const Obeyed& obeyed) {
    Known& known = known_[path];
    known = {obeyed, std::nullopt, known.unopened_at};
    // The command can point such a setting elsewhere without touching the config, so it is judged each time.
    known.names_work_tree = std::erase_if(known.obeyed.config.settings, [&](const GitSetting& setting) {
                                return classify_git_key(setting) == GitKey::work_tree &&
                                       is_work_tree_of(path.parent(), setting.value.value_or(""));
                            }) > 0;
    if (obeyed.form == Form::git_config || obeyed.status.size > max_compared_bytes ||
        remembered_bytes_ > max_remembered_bytes)
        return;
    if (const auto content = open_entry(path)) {
        known.content = Content::of_text(content->text(), content->mode, content->is_link);
        remembered_bytes_ += content->size;
    }
}

void PlantedFiles::accept(const Path& path, const Obeyed& obeyed) {
    const bool guarded = obeyed.read_only && obeyed.form != Form::link;
    const FileVersion& version = obeyed.status.version;
    accepted_.insert(path);
    if (guarded) guards_.add(path, version);
    if (!guarded || obeyed.form == Form::git_config) remember(path, obeyed);
    if (!listener_) return;
    listener_(Value::object({{"accept", path},
                             {"guarded", guarded},
                             {"device", std::to_string(version.device)},
                             {"inode", std::to_string(version.inode)},
                             {"changed", std::to_string(version.changed)}}));
}

void PlantedFiles::guard(const Path& path) {
    accept(path, {.read_only = true, .status = scanner_.disk().status(path)});
}

bool PlantedFiles::is_from_host(const Path& path, const Obeyed& obeyed, QuietSince quiet) {
    const FileVersion& version = obeyed.status.version;
    const auto replayed = replayed_.find(path);
    if (replayed != replayed_.end() && replayed->second == version) return true;
    // The host has renamed a directory above it.
    if (guards_.has_lost(version)) return true;
    const auto known = known_.find(path);
    if (known != known_.end() && known->second.unopened_at == quiet) return true;
    // A file server's clock may be ahead.
    const auto born = quiet == never_quiet ? std::nullopt : birth_time(path);
    if (born && *born > quiet && *born <= scanner_.disk().now()) return true;
    // The host has pointed a config or a link at a file that nobody has touched.
    return version.changed < started_ &&
           std::ranges::any_of(
               obeyed.named_by,
               [&](const Path& source) {
                   return accepted_.contains(source) ||
                          (!guards_.can_write(source) &&
                           scanner_.disk().status(source).version.changed >= started_);
               });
}

// As in a new worktree, a clone or a copy of the project.
bool PlantedFiles::is_copy_of_guarded(const Path& path, const Content& content) const {
    for (Path top = path.parent(); !content.is_link && guards_.can_write(top); top.ascend()) {
        const Path original = workspace_ / path.below(top);
        if (original == path || !guards_.protects(original)) continue;
        if (const auto other = open_entry(original); other && is_same(content, *other)) return true;
    }
    return false;
}

// As a submodule's is: reached through no link, and pointing back unless it is empty.
bool PlantedFiles::is_work_tree_of(const Path& git_directory, std::string_view value) const {
    const auto tree = git_directory.resolve(value);
    const auto rest = value.substr(std::min(value.find_first_not_of("./"), value.size()));
    if (!tree || contains(rest, "..") || !guards_.can_write(*tree) || scanner_.examine(*tree).target)
        return false;
    const auto listing = scanner_.disk().list(*tree);
    if (listing ? listing->entries.empty() : scanner_.disk().status(*tree).kind == EntryKind::absent)
        return true;
    CachedFileSystem host = scanner_.look();
    return git_directory_named_by(host, *tree).real == git_directory;
}

std::optional<PlantedFiles::Suspect> PlantedFiles::compare(const Path& path, const Obeyed& obeyed) {
    auto found = known_.find(path);
    // A repository without mounts may have been moved as a whole.
    if (found == known_.end() && obeyed.is_in_git) {
        found = std::ranges::find_if(known_, [&](const auto& each) {
            return each.second.obeyed.is_in_git && each.first.name() == path.name() &&
                   each.second.obeyed.status.version == obeyed.status.version;
        });
    }
    const Known* known = found == known_.end() ? nullptr : &found->second;
    if (obeyed.form == Form::git_pointer) return std::nullopt;  // the scan has looked at where it leads
    if (obeyed.status.kind != EntryKind::file && obeyed.status.kind != EntryKind::link) return std::nullopt;
    if (known != nullptr && !known->names_work_tree &&
        known->obeyed.status.version == obeyed.status.version && known->obeyed.form == obeyed.form)
        return std::nullopt;
    Suspect suspect{path, obeyed, known == nullptr ? std::nullopt : known->content,
                    describe(obeyed, known == nullptr)};
    const auto content = open_entry(path);
    if (!content || content->size > max_compared_bytes) return suspect;
    if (suspect.remainder && known->obeyed.form == obeyed.form && is_same(*content, *suspect.remainder))
        return std::nullopt;

    std::optional<Disarmed> disarmed;
    if (obeyed.form == Form::git_config) {
        const auto is_work_tree = [&](std::string_view value) {
            return is_work_tree_of(path.parent(), value);
        };
        disarmed = disarm_git_config(content->text(), known == nullptr ? GitConfig() : known->obeyed.config,
                                     is_work_tree);
    } else if (obeyed.form == Form::git_state) {
        disarmed = disarm_git_state(path.name(), content->text(),
                                    suspect.remainder ? suspect.remainder->text() : "");
    } else {
        return known == nullptr && is_copy_of_guarded(path, *content) ? std::nullopt : std::optional(suspect);
    }
    if (!disarmed) return std::nullopt;
    suspect.remainder = Content::of_text(disarmed->text, content->mode);
    suspect.reason =
        formatted("git outside the sandbox would act on {}; the rest stays in place", disarmed->removed);
    return suspect;
}

std::vector<PlantedFiles::Suspect> PlantedFiles::find_suspects(const ObeyedFiles& obeyed, QuietSince quiet) {
    forget_ended_guards();
    std::vector<Suspect> suspects;
    const auto judge = [&](const Path& path, const Obeyed& each) {
        if (guards_.protects(path)) return;
        auto suspect = compare(path, each);
        if (!suspect && (known_.contains(path) || !each.read_only)) return;
        const auto known = known_.find(path);
        const bool is_untouched =
            known != known_.end() && known->second.obeyed.status.version == each.status.version;
        if (!is_untouched && is_from_host(path, each, quiet)) {
            accept(path, each);
        } else if (suspect) {
            suspects.push_back(*std::move(suspect));
        }
    };
    // Links and configs first, since what they name may depend on their being accepted.
    for (const bool names_others : {true, false}) {
        for (const auto& [path, each] : obeyed) {
            if (names_others != (each.form == Form::link || each.form == Form::git_config)) continue;
            if (each.in_package || guards_.protects(path) || !guards_.can_write(path)) continue;
            if (each.status.kind == EntryKind::directory && each.read_only &&
                is_from_host(path, each, quiet)) {
                accept(path, each);
            } else {
                expand(path, each, judge);
            }
        }
    }
    add_changed_links(obeyed, suspects);
    return suspects;
}

// A protected link cannot have a mount, so the command can remove or replace it.
void PlantedFiles::add_changed_links(const ObeyedFiles& obeyed, std::vector<Suspect>& suspects) const {
    for (const auto& [path, known] : known_) {
        const bool may_go =
            !known.obeyed.reloaded && scanner_.disk().status(path.parent()).kind == EntryKind::absent;
        if (known.obeyed.form != Form::link || !known.obeyed.read_only || !known.content || may_go) continue;
        const EntryKind kind = scanner_.disk().status(path).kind;
        const auto is_listed = [&link = path](const Suspect& each) { return each.path == link; };
        if (kind == EntryKind::link && obeyed.contains(path)) continue;
        if (kind == EntryKind::link && is_same(*known.content, open_entry(path).value_or(*known.content)))
            continue;
        std::erase_if(suspects, is_listed);
        suspects.push_back({path, known.obeyed, known.content, describe(known.obeyed, false)});
        suspects.back().obeyed.status = scanner_.disk().status(path);
    }
}

// A planted link or config can name any file of the user's, which must not be taken for that. So these go
// first, and the rest is judged by a new scan.
int PlantedFiles::rank(const Suspect& suspect) const {
    const Obeyed& obeyed = suspect.obeyed;
    const bool is_fresh = obeyed.status.kind != EntryKind::link || obeyed.status.version.changed >= started_;
    if (obeyed.form == Form::link) return is_fresh ? 0 : 2;
    return obeyed.form == Form::git_config || obeyed.rule == "git-pointer" ? 1 : 3;
}

void PlantedFiles::disarm(const Suspect& suspect) {
    if (suspect.obeyed.status.kind != EntryKind::absent) {
        holder_.take({suspect.path, suspect.reason}, suspect.remainder);
        return;
    }
    try {
        write_entry(suspect.path, *suspect.remainder);
        holder_.warn(
            formatted("the protected link {} was removed during the run, and is back", suspect.path.text()));
    } catch (const Error& error) {
        holder_.warn(formatted("the protected link {} is gone: {}", suspect.path.text(), error.message()));
        known_.erase(suspect.path);
    }
}

// A command can hide its files from the scan behind a mode of 000, or at a depth that the scan does not
// reach.
bool PlantedFiles::open_directories(const Rescan& rescan, Scope scope, bool is_last_round) {
    bool changed = false;
    for (const auto& directory : rescan.unlistable) {
        const bool is_reloaded = directory == workspace_ || directory.parent() == workspace_;
        if (!guards_.can_write(directory) || (scope == Scope::reloaded && !is_reloaded)) continue;
        if (auto undo = opened_.contains(directory) ? nullptr : allow_listing(directory)) {
            opened_.emplace(directory, std::move(undo));
            changed = true;
            if (!is_last_round) continue;
        }
        if (scope == Scope::reloaded || scanner_.disk().status(directory).kind == EntryKind::absent) continue;
        std::string outcome = "review it before you use it";
        try {
            if (opened_.contains(directory)) {
                const Path aside = directory.parent() / name_aside(directory.name());
                rename_aside(directory, aside);
                outcome = formatted("it is now {}", aside.name());
            }
        } catch (const Error& error) {
            outcome = formatted("{}; {}", error.message(), outcome);
        }
        holder_.warn(formatted("sbxc cannot look into {} for files that a tool would run: {}",
                               directory.text(), outcome));
    }
    return changed;
}

Rescan PlantedFiles::settle(Scope scope, QuietSince quiet,
                            const std::function<void(const Path&)>& before_taking) {
    constexpr int ranks = 4;
    const auto depth = scope == Scope::all ? Rescan::Depth::obeyed : Rescan::Depth::secrets_too;
    Rescan rescan = scanner_.rescan(depth);
    for (int round = 1; round <= max_rounds && open_directories(rescan, scope, round == max_rounds); ++round)
        rescan = scanner_.rescan(depth);
    for (int round = 1;; ++round) {
        auto suspects = find_suspects(rescan.obeyed, quiet);
        const auto waits = [scope](const Suspect& each) {
            return scope == Scope::reloaded && !each.obeyed.reloaded;
        };
        has_pending_ = std::erase_if(suspects, waits) > 0;
        int lowest = ranks - 1;
        for (const auto& suspect : suspects) lowest = std::min(lowest, rank(suspect));
        const bool is_last = lowest == ranks - 1 || round == max_rounds;
        for (const auto& suspect : suspects) {
            if (!is_last && rank(suspect) != lowest) continue;
            if (before_taking) before_taking(suspect.path);
            disarm(suspect);
        }
        if (is_last) break;
        rescan = scanner_.rescan(depth);
    }
    if (scope == Scope::all && quiet != always_quiet && instructions_)
        instructions_->hold(rescan.instructions, guards_, writes_from_, quiet);
    for (const auto& directory : std::exchange(opened_, {})) directory.second();
    return rescan;
}

SensitivePaths PlantedFiles::review(QuietSince quiet, const std::function<void(const Path&)>& before_taking) {
    SensitivePaths found = settle(Scope::reloaded, quiet, before_taking).sensitive;
    std::erase_if(found.protected_paths, [this](const auto& entry) {
        return !guards_.protects(entry.first) && guards_.can_write(entry.first);
    });
    return found;
}

void PlantedFiles::hold_all(QuietSince quiet) {
    holder_.note_sandbox_ended();
    if (std::exchange(is_done_, true)) return;
    // A command that has created nothing and opened nothing for writing can only have removed a link.
    const auto is_link = [](const auto& entry) { return entry.second.obeyed.form == Form::link; };
    if (quiet == always_quiet && std::ranges::none_of(known_, is_link)) return;
    emptied_.clear();
    settle(Scope::all, quiet, {});
    // Left in place, an empty .husky would be read-only at the next launch.
    for (const auto& directory : std::views::reverse(emptied_)) remove_entry(directory);
}

}  // namespace sbxc::held
