#include "compiler/scan/sensitive/secret_finder.h"

#include <algorithm>
#include <charconv>
#include <deque>

#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/scan/sensitive/copies.h"
#include "compiler/scan/sensitive/staged_objects.h"

namespace sbxc {
namespace {

// Keys lie near the top of their directories, while a browser's cache goes on and on. Below this depth, and
// in a denied directory, which may be denied for its size, only so many entries are traced.
constexpr int traced_depth = 3;
constexpr std::size_t traced_entries = 2000;
// Likewise, a denied directory with more tracked files than this is not compared with HEAD.
constexpr std::size_t compared_denied_files = 256;

bool can_be_masked(FileKind kind) {
    return kind != FileKind::absent && kind != FileKind::device;
}

bool is_forced(const Secret& secret) {
    return secret.rule == "deny" || secret.rule == "sbxc";
}

// The kernel writes a space in a mount point as \040.
std::string unescape_octal(std::string_view text) {
    std::string result;
    for (; !text.empty(); text.remove_prefix(1)) {
        auto byte = static_cast<unsigned char>(text.front());
        if (byte == '\\' && text.size() >= 4) {
            std::from_chars(text.data() + 1, text.data() + 4, byte, 8);
            text.remove_prefix(3);
        }
        result += static_cast<char>(byte);
    }
    return result;
}

}  // namespace

void SecretFinder::record(const Path& path, Secret secret) {
    if (secret.kind == FileKind::file) note_other_names(path, secret);
    const auto [entry, is_new] = secrets_.try_emplace(path, secret);
    if (is_new) return;
    // The outcome must not depend on the order in which threads came to things.
    Secret& known = entry->second;
    const auto rank = [](const Secret& each) {
        return std::tuple(!is_forced(each), each.by_location, each.rule, each.pattern);
    };
    if (rank(secret) < rank(known)) known = std::move(secret);
}

void SecretFinder::note_other_names(const Path& file, const Secret& secret) {
    const FileStatus& status = host_.status(file);
    // Tools that merge equal files give every empty one the same inode.
    if (status.kind != EntryKind::file || status.link_count < 2 || status.size == 0) return;
    const auto [entry, is_new] =
        shared_files_.try_emplace({status.version.device, status.version.inode}, file, secret);
    const auto& [known_file, known] = entry->second;
    if (std::pair(!is_forced(secret), file) < std::pair(!is_forced(known), known_file))
        entry->second = {file, secret};
}

void SecretFinder::force(const Resolved& target, std::string rule, std::string pattern) {
    if (!can_be_masked(target.kind)) return;
    const Secret secret{target.kind, std::move(rule), std::move(pattern), false, true};
    const auto known = secrets_.find(target.real);
    const bool is_new = known == secrets_.end() || !is_forced(known->second);
    record(target.real, secret);
    if (is_new && target.kind == FileKind::directory && secret.rule == "deny")
        trace_contents(target.real, secret);
}

void SecretFinder::hide(const Path& path, const Secret& secret) {
    const bool directory = secret.kind == FileKind::directory;
    if (!can_be_masked(secret.kind) || reveal_.match_at_or_above(path, directory)) return;
    if (path == workspace_) return;
    if (directory &&
        ((workspace_ && path.contains(*workspace_)) || (!reveal_.empty() && holds_revealed(path, 0)))) {
        hide_around_revealed(path, secret);
        return;
    }
    const bool is_new = !secrets_.contains(path);
    record(path, secret);
    if (directory && is_new) trace_contents(path, secret);
}

void SecretFinder::hide_linked(const Path& link, const std::string& rule) {
    const Resolved target = host_.resolve(link);
    if (target.kind == FileKind::file && !reveal_.match_at_or_above(link, false)) {
        hide(target.real, {target.kind, rule, {}, false, true});
    }
}

bool SecretFinder::holds_revealed(const Path& directory, int depth) {
    return depth < limits::scan_depth && std::ranges::any_of(
                                             host_.children(directory),
                                             [&](const auto& child) {
                                                 const bool inner = child.second == EntryKind::directory;
                                                 return reveal_.match(child.first, inner) ||
                                                        (inner && holds_revealed(child.first, depth + 1));
                                             });
}

void SecretFinder::hide_around_revealed(const Path& directory, const Secret& secret) {
    for (const auto& [child, kind] : host_.children(directory)) {
        if (kind == EntryKind::link) hide_linked(child, secret.rule);
        hide(child, {file_kind(kind), secret.rule, {}, false, true});
    }
}

// What a hidden directory holds may have another name outside it.
void SecretFinder::trace_contents(const Path& directory, const Secret& secret) {
    const int whole_depth = is_forced(secret) ? 0 : traced_depth;
    std::size_t entries = 0;
    for (std::deque<std::pair<Path, int>> queue{{directory, 0}}; !queue.empty(); queue.pop_front()) {
        const auto& [parent, depth] = queue.front();
        const bool whole = depth < whole_depth;
        if (!whole && (entries >= traced_entries || host_.status(parent).size > limits::mebibyte)) continue;
        for (const auto& [child, kind] : host_.children(parent)) {
            if (++entries > traced_entries && !whole) break;
            if (kind == EntryKind::file)
                note_other_names(child, {FileKind::file, secret.rule, secret.pattern});
            if (kind == EntryKind::link && whole && secret.rule != "host-credential")
                hide_linked(child, secret.rule);
            if (kind == EntryKind::directory) queue.emplace_back(child, depth + 1);
        }
    }
}

// A listing gives the kind of the file below a mount, as with `docker run -v` of a socket.
void SecretFinder::hide_mounted_sockets(const std::set<Path>& trees) {
    if (host_.disk().platform() != Platform::posix) return;
    const auto mounts =
        host_.read_start(Path::posix("/proc/self/mounts"), limits::document_bytes).value_or("");
    for (const auto line : split(mounts, '\n')) {
        const auto fields = split(line, ' ');
        const auto path =
            fields.size() > 1 ? Path::parse(unescape_octal(fields[1]), Platform::posix) : std::nullopt;
        if (!path || !lies_in(trees, *path)) continue;
        const FileKind kind = file_kind(host_.status(*path).kind);
        if (kind == FileKind::socket || kind == FileKind::fifo)
            hide(*path, {kind, std::string(name_of(kind))});
    }
}

void SecretFinder::hide_unlistable(const Path& directory) {
    const EntryKind kind = host_.disk().status(directory).kind;
    if (kind != EntryKind::directory && kind != EntryKind::unknown) return;  // gone since it was seen
    if (!reveal_.match_at_or_above(directory, true)) record(directory, {FileKind::directory, "unlistable"});
}

bool SecretFinder::content_shows(const NameRule& rule, const Path& file) {
    if (rule.when.empty()) return true;
    const auto content = host_.read_start(file, content_bytes);
    return content ? shows_any(rule.when, *content) : host_.disk().status(file).kind != EntryKind::absent;
}

void SecretFinder::apply(const NameRule& rule, const Path& path, const Resolved& target, bool by_location) {
    const bool file = target.kind == FileKind::file;
    if (rule.applies == NameRule::Applies::contents ? !file || is_source_name(path.name())
                                                    : !rule.fits(target.kind))
        return;
    if ((file && is_template_name(path.name())) || reveal_.match_at_or_above(path, !file)) return;
    // A link such as `.ssh -> ..` makes no secret of the workspace and its neighbours.
    if (target.real != path && workspace_ && target.real.contains(*workspace_)) return;
    if (content_shows(rule, target.real)) {
        hide(target.real, {target.kind, rule.rule, {}, false, by_location || target.real != path});
    }
}

// A path below a directory, and the copies that lie beside it.
std::vector<std::string> SecretFinder::with_copies(const Path& directory, const std::string& below) {
    std::vector<std::string> found{below};
    if (below.empty()) return found;
    const auto start = below.rfind('/') + 1;
    const auto content = host_.disk().list(host_.resolve(directory, below.substr(0, start)).real);
    if (!content) return found;
    for (const auto entry : Entries(content->entries)) {
        if (may_be_copy(entry.name) &&
            std::ranges::count(name_and_originals(entry.name), below.substr(start)) > 0)
            found.push_back(below.substr(0, start).append(entry.name));
    }
    return found;
}

// With a subject, only what contains it or lies in it is of interest.
void SecretFinder::apply_name_rules(const Path& path, const Resolved& target, const Path* subject) {
    for (const NameRule* rule : names_.rules_for_copy(path.name())) {
        if (rule->applies == NameRule::Applies::contents) {
            if (target.kind != FileKind::directory || target.real == path || subject) continue;
            // The walk comes to a linked directory by its real name, if at all.
            for (const auto& [child, kind] : host_.children(target.real))
                apply(*rule, child, host_.resolve(child), true);
            continue;
        }
        for (const auto& original : rule->below) {
            for (const auto& below : with_copies(target.real, original)) {
                const Path meant = path / below;
                if (subject && !meant.contains(*subject) && !subject->contains(meant)) continue;
                apply(*rule, meant, below.empty() ? target : host_.resolve(target.real, below),
                      !below.empty());
            }
        }
    }
}

void SecretFinder::consider(const Candidate& candidate) {
    const Path& path = candidate.path;
    const Resolved target =
        candidate.kind == EntryKind::link ? host_.resolve(path) : Resolved{path, file_kind(candidate.kind)};
    // The name rules apply to a denied path too: through its links they can find secrets elsewhere.
    if (const std::string* pattern = deny_.match(path, target.kind == FileKind::directory))
        force(target, "deny", *pattern);
    if (candidate.kind == EntryKind::socket || candidate.kind == EntryKind::fifo) {
        hide(path, {target.kind, std::string(name_of(target.kind))});
    }
    apply_name_rules(path, target, nullptr);
    if (candidate.contents_rule) apply(*candidate.contents_rule, path, target, true);
}

void SecretFinder::consider_denied(const Path& path) {
    for (Path above = path; !deny_.empty(); above.ascend()) {
        if (deny_.match(above, true)) {
            const Resolved target = host_.resolve(above);
            if (const auto* pattern = deny_.match(above, target.kind == FileKind::directory))
                force(target, "deny", *pattern);
        }
        if (above.is_root()) break;
    }
}

void SecretFinder::consider_with_ancestors(const Path& path) {
    consider_denied(path);
    for (Path above = path; !above.is_root(); above.ascend()) {
        if (!names_.rules_for_copy(above.name()).empty())
            apply_name_rules(above, host_.resolve(above), &path);
    }
    const Resolved target = host_.resolve(path);
    if (target.kind == FileKind::socket || target.kind == FileKind::fifo) {
        if (!reveal_.match_at_or_above(path, false))
            hide(target.real, {target.kind, std::string(name_of(target.kind))});
    }
    for (const NameRule* rule : names_.rules_for_copy(path.parent().name())) {
        if (rule->applies == NameRule::Applies::contents) apply(*rule, path, target, true);
    }
}

// By the directory's own spelling, wherever its links lead.
const std::map<Path, EntryKind>& SecretFinder::listed(const Path& directory) {
    const auto [entry, is_new] = listed_.try_emplace(directory);
    if (!is_new) return entry->second;
    for (const auto& [child, kind] : host_.children(host_.resolve(directory).real))
        entry->second.emplace(directory / child.name(), kind);
    return entry->second;
}

// Like CachedFileSystem::expand, but most names are absent, and one listing says so for all.
std::vector<Path> SecretFinder::expand_in_home(const Path& home, std::string_view glob) {
    const auto& names = listed(home);
    if (!names.empty() && !names.contains(home / glob.substr(0, glob.find('/')))) return {};
    if (!glob.ends_with("/*")) return host_.expand(home, glob);
    std::vector<Path> found;
    for (const auto& child : listed(home / glob.substr(0, glob.size() - 2))) found.push_back(child.first);
    return found;
}

void SecretFinder::apply_through_links(const NameRule& rule, const Path& path,
                                       const std::set<Path>& in_view) {
    const Resolved target = host_.resolve(path);
    const auto apply_if_in_view = [&](const Path& name, const Resolved& linked, const NameRule& each) {
        const auto overlaps = [&linked](const Path& shown) {
            return shown.contains(linked.real) || linked.real.contains(shown);
        };
        if (!linked.links.empty() && std::ranges::any_of(in_view, overlaps)) apply(each, name, linked, true);
    };
    apply_if_in_view(path, target, rule);
    if (target.kind != FileKind::directory || !rule.fits(target.kind)) return;
    // As from ~/.ssh/work to ~/dotfiles/work-key.
    const bool is_contents = rule.applies == NameRule::Applies::contents;
    const NameRule inner = is_contents ? rule : NameRule{rule.rule, NameRule::Applies::any, {}, rule.when};
    for (const auto& [child, kind] : listed(path)) {
        if (kind == EntryKind::link || (is_contents && !target.links.empty()))
            apply_if_in_view(child, host_.resolve(child), inner);
    }
}

void SecretFinder::consider_links_of_home(const Path& home, const std::set<Path>& in_view) {
    for (const auto& [child, kind] : listed(home)) {
        if (kind == EntryKind::file) continue;
        for (const NameRule* rule : names_.rules_for_copy(child.name())) {
            for (const std::string& below : rule->below) {
                // One listing of ~/.config is cheaper than a look at each of its many names.
                const Path first = child / std::string_view(below).substr(0, below.find('/'));
                if (child.name() != ".config" || listed(child).contains(first))
                    apply_through_links(*rule, child / below, in_view);
            }
        }
    }
}

void SecretFinder::consider_host_credentials(const Path& home) {
    for (const auto& entry : host_credentials_table()) {
        const bool in_home = entry.key.starts_with('~');
        if (!in_home && home.platform() != Platform::posix) continue;
        for (const auto& path : in_home ? expand_in_home(home, entry.key.substr(2))
                                        : host_.expand(Path(), entry.key.substr(1))) {
            const Resolved target = host_.resolve(path);
            if (in_home ? host_.status(target.real).link_count < 2 : !host_.disk().is_readable(target.real))
                continue;
            for (const auto& rule : names_.rules_of(entry)) {
                if (!in_home) {
                    apply(rule, path, target, true);
                } else if (!reveal_.match_at_or_above(path, false) && content_shows(rule, target.real)) {
                    note_other_names(target.real, {FileKind::file, rule.rule});
                }
            }
        }
    }
}

std::set<std::uint64_t> SecretFinder::shared_inodes() const {
    std::set<std::uint64_t> inodes;
    for (const auto& [identity, source] : shared_files_) inodes.insert(identity.second);
    return inodes;
}

void SecretFinder::consider_hard_link(const Path& file) {
    const FileVersion& version = host_.status(file).version;
    const auto found = shared_files_.find({version.device, version.inode});
    if (found == shared_files_.end()) return;
    const auto& [original, secret] = found->second;
    if (is_forced(secret)) {
        secrets_.insert_or_assign(file, Secret{FileKind::file, secret.rule, secret.pattern, false, true});
    } else if (reveal_.match_at_or_above(file, false) == nullptr &&
               secrets_.try_emplace(file, Secret{FileKind::file, "hard-link"}).second) {
        hard_links_.emplace(file, original);
    }
}

bool SecretFinder::is_covered(const Path& path) const {
    for (Path above = path; !above.is_root();) {
        above.ascend();
        if (secrets_.contains(above)) return true;
    }
    return false;
}

void SecretFinder::ask_git(const Path& path, Secret& secret, Repositories& repositories,
                           const std::set<Path>& trees) {
    const auto* owner = repositories.owner_of(path);
    if (!owner) return;
    const Path objects = owner->second.common_directory / "objects";
    const bool shows_objects = lies_in(trees, objects) && !is_covered(objects / "pack");
    const bool readable_anyway = !is_forced(secret) && shows_objects;
    const auto tracked = repositories.tracked(path);
    const bool compares = readable_anyway || (shows_objects && tracked.size() <= compared_denied_files);
    for (const auto& file : tracked) {
        const bool is_staged = compares && !file.object.empty() && repositories.is_only_staged(file);
        if (is_staged) staged_.push_back(file);
        if (host_.status(file.path).kind == EntryKind::absent) continue;  // really deleted
        const auto own = secrets_.find(file.path);
        const bool denied = deny_.match_at_or_above(file.path, false) != nullptr ||
                            (own != secrets_.end() && is_forced(own->second));
        if (!readable_anyway || denied || !repositories.has_content(file)) {
            secret.tracked_hidden.insert(file.path);
            continue;
        }
        if (is_staged &&
            is_harmless_staged_file(host_, file.path, own == secrets_.end() ? secret : own->second)) {
            staged_.pop_back();
        } else if (is_staged) {
            secret.staged.insert(file.path);
        }
        if (file.path == path) {
            secret.committed = true;
        } else {
            secret.tracked_visible.insert(file.path);
        }
    }
}

// Where the object can be hidden, git no longer shows the content, so the file needs its mask after all.
void SecretFinder::hide_staged(std::map<Path, Secret>& found, Repositories& repositories) {
    for (const auto& [file, object] : hideable_objects(staged_, repositories)) {
        if (reveal_.match_at_or_above(object, false) != nullptr) continue;
        found.try_emplace(object, Secret{FileKind::file, std::string(staged_object_rule)});
        Path hidden = file;
        while (!found.contains(hidden)) hidden.ascend();
        Secret& secret = found.at(hidden);
        secret.committed = false;
        secret.tracked_visible.erase(file);
        if (host_.status(file).kind != EntryKind::absent) secret.tracked_hidden.insert(file);
        secret.staged.insert(file);
    }
}

std::map<Path, Secret> SecretFinder::finish(Repositories& repositories, const std::set<Path>& trees) {
    hide_mounted_sockets(trees);
    std::map<Path, Secret> result;
    std::size_t masks = 0;
    for (auto& [path, secret] : secrets_) {
        if (is_covered(path)) continue;
        ask_git(path, secret, repositories, trees);
        result.emplace_hint(result.end(), path, secret);
        if (!secret.committed && ++masks > limits::masks) {
            throw Error(
                errors::limit_exceeded,
                formatted("with {}, there are more than {} paths to hide", path.text(), limits::masks),
                "--deny the directory that holds them, which costs one mask, or --reveal it");
        }
    }
    hide_staged(result, repositories);
    for (const auto& [link, original] : hard_links_) {
        const auto found = result.find(link);
        const auto source = result.find(original);
        if (found != result.end() && source != result.end() && source->second.committed) {
            found->second.committed = true;
            found->second.tracked_hidden.clear();
        }
    }
    return result;
}

}  // namespace sbxc
