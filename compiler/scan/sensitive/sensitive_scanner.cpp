#include "compiler/scan/sensitive/sensitive_scanner.h"

#include <algorithm>

#include "compiler/base/error.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"
#include "compiler/scan/fs/user_directories.h"
#include "compiler/scan/sensitive/protected_finder.h"

namespace sbxc {
namespace {

// What a walk from above passes over.
std::set<Path> unwalked_directories(CachedFileSystem& host) {
    const SystemLayout& layout = host.layout();
    std::set<Path> directories(layout.kernel_directories.begin(), layout.kernel_directories.end());
    for (const auto& directory : layout.directories) {
        Resolved target = host.resolve(directory);
        if (target.kind == FileKind::directory) directories.insert(std::move(target.real));
    }
    return directories;
}

bool comes_to(const Path& root, const Path& path, const std::set<Path>& unwalked) {
    return root.contains(path) && std::ranges::none_of(unwalked, [&](const Path& each) {
               return each != root && root.contains(each) && each.contains(path);
           });
}

// No tool outside a sandbox runs or obeys what lies in the home that sbxc keeps for an agent or an MCP
// server.
bool is_only_for_sandboxes(CachedFileSystem& host, const Path& tree, const Path& home) {
    if (!contains(tree.text(), "sbxc-")) return false;
    const Path beside = host.resolve(user_directories(host.environment(), home).state.parent()).real;
    return (beside / "sbxc-agent").contains(tree) || (beside / "sbxc-mcp").contains(tree);
}

// That of a linked worktree or a submodule lies outside it, and is shown with it.
void add_git_directory(CachedFileSystem& host, ScanScope& order) {
    auto& trees = order.rules.trees;
    if (!order.workspace || !lies_in(trees, *order.workspace)) return;
    trees.insert(*order.workspace);
    const auto repository = repository_at(host, *order.workspace);
    if (repository && !lies_in(trees, repository->common_directory))
        trees.insert(repository->common_directory);
}

std::map<Path, std::string> indexed_blobs(Repositories& repositories, const Path& path) {
    std::map<Path, std::string> blobs;
    for (auto& file : repositories.tracked(path)) blobs.emplace(std::move(file.path), std::move(file.object));
    return blobs;
}

// Git exits 0 when a checkout cannot replace or remove a file, and its index moves on all the same.
void find_stale(CachedFileSystem& host, Repositories& repositories, const Path& path,
                const std::map<Path, std::string>& before, std::set<Path>& stale) {
    const auto after = indexed_blobs(repositories, path);
    for (const auto& [file, object] : after) {
        const auto old = before.find(file);
        const bool moved = !object.empty() && (old == before.end() || old->second != object);
        if (moved && !repositories.has_content({file, object})) stale.insert(file);
    }
    for (const auto& [file, object] : before) {
        if (!after.contains(file) && host.status(file).kind != EntryKind::absent) stale.insert(file);
    }
}

// How a rule for some name bears on a path that goes on with `rest` below that name.
enum class Reach { none, leads_to, covers };
Reach reach_of(const NameRule& rule, std::string_view rest) {
    const auto lies_below = [](std::string_view path, std::string_view top) {
        return top.empty() || (path.starts_with(top) && path.substr(top.size()).starts_with('/'));
    };
    const std::string lower_rest = to_lower(rest);
    Reach reach = Reach::none;
    for (const auto& below : rule.below) {
        const std::string meant = to_lower(below);
        const bool is_file = rule.applies == NameRule::Applies::file;
        if (lower_rest == meant && rule.applies != NameRule::Applies::directory) return Reach::covers;
        if (lower_rest != meant && !is_file && lies_below(lower_rest, meant)) return Reach::covers;
        if (lower_rest == meant || lies_below(meant, lower_rest)) reach = Reach::leads_to;
    }
    return reach;
}

Relevance relevance_of(Reach reach, bool is_reloaded) {
    if (reach == Reach::covers) return is_reloaded ? Relevance::reloaded : Relevance::obeyed;
    if (reach == Reach::leads_to)
        return is_reloaded ? Relevance::leads_to_reloaded : Relevance::leads_to_obeyed;
    return Relevance::none;
}

// `rest` is what follows ".git/" in a path.
Relevance relevance_in_git(std::string_view rest, bool is_workspaces_own) {
    if (rest == "commondir" && is_workspaces_own) return Relevance::reloaded;
    const auto name = rest.substr(rest.rfind('/') + 1);
    const bool matters = name == "config" || name == "config.worktree" || name == "commondir" ||
                         name == "git-rebase-todo" ||
                         (contains(rest, "hooks/") && !name.ends_with(".sample"));
    return matters ? Relevance::obeyed : Relevance::none;
}

}  // namespace

SensitiveScanner::SensitiveScanner(Disk& disk, const ScanOptions& options)
    : uses_cache_(options.cache), walker_(disk, options.progress) {
    for (const auto& entry : secret_names_table()) {
        if (!contains(entry.json, "contents")) continue;
        for (const NameRule* rule : secret_names_.rules_for(entry.key)) {
            if (rule->applies == NameRule::Applies::contents) contents_rules_.emplace(entry.key, rule);
        }
    }
}

SensitiveScanner::Patterns SensitiveScanner::read_patterns(CachedFileSystem& host,
                                                           const std::set<std::string>& patterns) {
    const Platform platform = host.disk().platform();
    Patterns result{PatternSet(platform)};
    for (const auto& pattern : patterns) {
        result.set.add(pattern, pattern);
        const auto wildcard = find_wildcard(pattern);
        const auto fixed =
            wildcard == std::string::npos ? pattern.find_last_not_of('/') + 1 : pattern.rfind('/', wildcard);
        const auto base = Path::parse(unescape_glob(pattern.substr(0, fixed)) + '/', platform);
        if (!base || fixed == std::string::npos) continue;
        const Resolved target = host.resolve(*base);
        if (target.real != *base)
            result.set.add(pattern, escape_glob(slashed(target.real)) + pattern.substr(fixed));
        if (wildcard == std::string::npos) {
            result.paths.emplace(pattern, target);
        } else if (target.kind == FileKind::directory) {
            result.bases.insert(target.real);
        }
    }
    return result;
}

SensitiveScanner::Walked SensitiveScanner::walk_trees(CachedFileSystem& host, bool is_exhaustive) {
    const PatternSet& deny = deny_->set;
    const PatternSet& unentered = unentered_ ? unentered_->set : deny;
    const auto& trees = order_->rules.trees;
    const Path cache = host.resolve(user_directories(host.environment(), order_->home).cache).real;
    // In a granted tree it would be part of what it describes, and perhaps of the workspace.
    walker_.begin(uses_cache_ && !lies_in(trees, cache) ? std::optional(ListingCache(host.disk(), cache))
                                                        : std::nullopt);

    Walked walked{
        {}, {&deny, &secret_names_.table(), &protected_names_.table(), &contents_rules_, &unentered}, {}};
    const std::set<Path> unwalked = unwalked_directories(host);
    for (const auto& tree : trees) {
        const Resolved target = host.resolve(tree);
        if (target.kind != FileKind::directory || unentered.match_at_or_above(target.real, true)) continue;
        const auto reaches = [&](const Path& root) { return comes_to(root, target.real, unwalked); };
        if (std::ranges::none_of(walked.roots, reaches)) walked.roots.push_back(target.real);
    }
    for (const auto& directory : unwalked) {
        if (lies_in(trees, directory)) walked.entry_filter.skipped.push_back(directory);
    }
    walked.entry_filter.is_exhaustive = is_exhaustive;
    if (is_exhaustive) {
        // The command could not write to these.
        for (const auto& [path, secret] : last_.secrets) {
            if (secret.kind == FileKind::directory && secret.rule == "deny" &&
                !order_->searched_deny.contains(secret.pattern))
                walked.entry_filter.skipped.push_back(path);
        }
        const auto own =
            order_->workspace ? last_.repositories.find(*order_->workspace) : last_.repositories.end();
        if (own != last_.repositories.end() && order_->rules.git != GitLevel::full)
            walked.entry_filter.skipped.push_back(own->second.common_directory / "objects");
    }
    for (const auto& root : walked.roots) {
        Candidates found = walker_.walk(root, walked.entry_filter);
        if (is_only_for_sandboxes(host, root, order_->home)) {
            found.work_trees.clear();
            found.git_directories.clear();
            found.instructions.clear();
        }
        walked.candidates.absorb(std::move(found));
    }
    return walked;
}

void SensitiveScanner::find_denied_in_trusted(const Patterns& deny, SecretFinder& finder) {
    std::set<Path> roots;
    for (const auto& directory : order_->trusted) {
        finder.consider_denied(directory);
        for (const auto& base : deny.bases) {
            if (base.contains(directory)) roots.insert(directory);
            if (directory.contains(base) && !lies_in(order_->rules.trees, base)) roots.insert(base);
        }
    }
    for (const auto& root : roots) {
        for (const auto& candidate : walker_.walk(root, EntryFilter{&deny.set}).entries)
            finder.consider_denied(candidate.path);
    }
}

// Only where they could be seen, or the scan would change once sbxc had first made them.
void SensitiveScanner::hide_own_directories(CachedFileSystem& host, SecretFinder& finder) const {
    const UserDirectories own = user_directories(host.environment(), order_->home);
    for (const Path* directory : {&own.config, &own.state, &own.cache}) {
        const Resolved target = host.resolve(*directory);
        const auto overlaps = [&](const Path& path) {
            return path.contains(target.real) || target.real.contains(path);
        };
        const auto inside = [&](const Path& path) { return target.real.contains(path); };
        if (std::ranges::any_of(order_->rules.trees, overlaps) || lies_in(order_->trusted, target.real) ||
            std::ranges::any_of(order_->examined, inside)) {
            finder.force(target, "sbxc");
        }
    }
}

std::map<Path, Secret> SensitiveScanner::find_secrets(CachedFileSystem& host, Walked& walked,
                                                      Repositories& repositories) {
    const Patterns& deny = *deny_;
    const Patterns reveal = read_patterns(host, order_->rules.reveal);
    SecretFinder finder(host, secret_names_, deny.set, reveal.set, order_->workspace);
    for (const auto& candidate : walked.candidates.entries) finder.consider(candidate);
    for (const auto& directory : walked.candidates.unlistable) finder.hide_unlistable(directory);
    for (const auto& tree : order_->rules.trees) finder.consider_with_ancestors(tree);
    for (const auto& path : order_->examined) finder.consider_with_ancestors(path);
    for (const auto& [pattern, target] : deny.paths) {
        if (!pattern.ends_with('/') || target.kind == FileKind::directory)
            finder.force(target, "deny", pattern);
    }
    find_denied_in_trusted(deny, finder);
    std::set<Path> in_view = order_->rules.trees;
    in_view.insert(order_->examined.begin(), order_->examined.end());
    finder.consider_links_of_home(order_->home, in_view);
    finder.consider_host_credentials(order_->home);
    hide_own_directories(host, finder);

    walked.entry_filter.inodes = finder.shared_inodes();
    if (walked.entry_filter.inodes.empty()) return finder.finish(repositories, order_->rules.trees);
    for (const auto& root : walked.roots) {
        for (const auto& candidate : walker_.walk(root, walked.entry_filter).entries)
            finder.consider_hard_link(candidate.path);
    }
    for (const auto& tree : order_->rules.trees) finder.consider_hard_link(tree);
    return finder.finish(repositories, order_->rules.trees);
}

ObeyedFiles SensitiveScanner::find_protected(CachedFileSystem& host, const Candidates& candidates,
                                             Repositories& repositories, SensitivePaths& sensitive) {
    ProtectedFinder finder(host, protected_names_, repositories, order_->rules.trees, order_->home,
                           order_->workspace);
    std::set<Path> exempt;
    for (const auto& tree : order_->rules.trees) {
        if (is_only_for_sandboxes(host, tree, order_->home)) exempt.insert(tree);
    }
    for (const auto& candidate : candidates.entries) {
        if (exempt.empty() || !lies_in(exempt, candidate.path)) finder.consider(candidate.path);
    }
    for (const auto& tree : order_->rules.trees) finder.consider_with_ancestors(tree);
    finder.consider_system_git_config();
    finder.consider_git(candidates);
    for (const auto& path : order_->rules.protect) finder.protect_by_policy(path);
    return finder.finish(sensitive);
}

SensitivePaths SensitiveScanner::find_sensitive(CachedFileSystem& host, ScanScope order) {
    order_ = std::move(order);
    add_git_directory(host, *order_);
    deny_ = read_patterns(host, order_->rules.deny);
    unentered_.reset();
    if (!order_->searched_deny.empty()) {
        std::set<std::string> unsearched = order_->rules.deny;
        for (const auto& pattern : order_->searched_deny) unsearched.erase(pattern);
        unentered_ = read_patterns(host, unsearched);
    }
    Walked walked = walk_trees(host, false);
    Repositories repositories(host, order_->rules.trees, order_->home, walked.candidates);
    last_ = {.secrets = find_secrets(host, walked, repositories), .repositories = repositories.all()};
    obeyed_ = find_protected(host, walked.candidates, repositories, last_);
    roots_ = std::move(walked.roots);
    instructions_ = std::move(walked.candidates.instructions);
    plain_directory_.reset();
    remember_indexed(host, repositories);
    walker_.end();
    return last_;
}

void SensitiveScanner::remember_indexed(CachedFileSystem& host, Repositories& repositories) {
    indexed_.clear();
    if (order_->rules.git != GitLevel::full) return;
    for (const auto& [path, entry] : last_.protected_paths) {
        const auto* owner = repositories.owner_of(path);
        if (!owner || owner->second.git_directory.contains(path) || path.name() == ".git") continue;
        const Path index = owner->second.git_directory / "index";
        indexed_.emplace(path, Indexed{index, host.status(index).version, indexed_blobs(repositories, path)});
    }
}

Rescan SensitiveScanner::rescan(CachedFileSystem& host, Rescan::Depth depth) {
    Rescan result;
    if (!order_) return result;
    deny_ = read_patterns(host, order_->rules.deny);
    Walked walked = walk_trees(host, true);
    Repositories repositories(host, order_->rules.trees, order_->home, walked.candidates);
    if (depth == Rescan::Depth::secrets_too)
        result.sensitive.secrets = find_secrets(host, walked, repositories);
    result.obeyed = find_protected(host, walked.candidates, repositories, result.sensitive);
    walker_.end();
    result.instructions = std::move(walked.candidates.instructions);
    result.unlistable = std::move(walked.candidates.unlistable);
    std::erase_if(result.unlistable, [this](const Path& path) { return is_hidden(last_.secrets, path); });
    return result;
}

Relevance SensitiveScanner::relevance(const Path& path) {
    const auto root = std::ranges::find_if(roots_, [&path](const Path& each) { return each.contains(path); });
    if (root == roots_.end()) return obeyed_.contains(path) ? Relevance::obeyed : Relevance::none;
    Relevance found = Relevance::none;
    const auto at_least = [&found](Relevance level) { found = std::max(found, level); };
    if (obeyed_.contains(path) || lies_in(order_->rules.protect, path)) at_least(Relevance::obeyed);
    if (!deny_->set.empty() && deny_->set.match_at_or_above(path, true) != nullptr)
        at_least(Relevance::secret);

    // A command that unpacks an archive names one directory many times in a row.
    const std::string_view text = path.text();
    const std::string_view parent = text.substr(0, text.rfind('/'));
    bool is_plain = true;
    const EntryFilter filter{.secret_names = &secret_names_.table()};
    for (std::size_t end = parent == plain_directory_ ? parent.size() : root->parent().text().size();
         end < text.size();) {
        const std::size_t start = text[end] == '/' ? end + 1 : end;
        end = std::min(text.find('/', start), text.size());
        const auto name = text.substr(start, end - start);
        const auto rest = text.substr(std::min(end + 1, text.size()));
        const bool is_at_root = order_->workspace && order_->workspace->text() == text.substr(0, start - 1);
        if (name == ".git")
            at_least(relevance_in_git(rest, is_at_root && last_.repositories.contains(*order_->workspace)));
        const auto secret =
            filter.may_be_secret(name) ? secret_names_.rules_for_copy(name) : std::vector<const NameRule*>();
        if (std::ranges::any_of(
                secret, [rest](const NameRule* rule) { return reach_of(*rule, rest) != Reach::none; }))
            at_least(Relevance::secret);
        const auto obeyed = protected_names_.rules_for(name);
        for (const NameRule* rule : obeyed)
            at_least(relevance_of(reach_of(*rule, rest), is_at_root && is_reloaded_rule(rule->rule)));
        is_plain = is_plain && (rest.empty() || (name != ".git" && secret.empty() && obeyed.empty()));
    }
    if (is_plain && path != *root) plain_directory_ = parent;
    return found;
}

Repositories SensitiveScanner::known_repositories(CachedFileSystem& host) const {
    Candidates candidates;
    for (const auto& entry : last_.repositories) candidates.work_trees.push_back(entry.first);
    return {host, order_->rules.trees, order_->home, candidates};
}

std::optional<bool> SensitiveScanner::matches_index(CachedFileSystem& host, const Path& file) const {
    Repositories repositories = known_repositories(host);
    const auto tracked = repositories.tracked(file);
    return tracked.empty() ? std::nullopt : std::optional(repositories.has_content(tracked.front()));
}

std::set<Path> SensitiveScanner::stale_files(CachedFileSystem& host) {
    std::set<Path> stale;
    if (indexed_.empty()) return stale;
    Repositories repositories = known_repositories(host);
    for (const auto& [path, before] : indexed_) {
        if (host.status(before.index).version != before.version)
            find_stale(host, repositories, path, before.blobs, stale);
    }
    return stale;
}

}  // namespace sbxc
