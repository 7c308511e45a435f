#include "compiler/scan/sensitive/entry_filter.h"

#include <algorithm>
#include <iterator>

#include "compiler/base/text.h"
#include "compiler/scan/sensitive/copies.h"
#include "compiler/scan/sensitive/instructions.h"

namespace sbxc {
namespace {

GitPlace git_place_of(std::string_view name, GitPlace parent) {
    if (parent == GitPlace::nested || (parent == GitPlace::top && (name == "modules" || name == "worktrees")))
        return GitPlace::nested;
    return name.ends_with(".git") || name == ".bare" ? GitPlace::top : GitPlace::outside;
}

// What a directory's entries say of its part in a repository.
struct GitSigns {
    bool dot_git = false;
    bool head = false;
    bool config = false;
    bool objects = false;
    bool commondir = false;

    void notice(const DirectoryEntry& entry) {
        const bool file = entry.kind != EntryKind::directory;
        // The file system may ignore case.
        dot_git =
            dot_git || (entry.name.size() == 4 && entry.name[0] == '.' && to_lower(entry.name) == ".git");
        head = head || (file && entry.name == "HEAD");
        config = config || (file && entry.name == "config");
        objects = objects || entry.name == "objects";
        commondir = commondir || entry.name == "commondir";
    }
};

// Git's own bulk, where a name such as a branch's says nothing of the content.
bool is_git_storage(std::string_view name) {
    return name == "objects" || name == "refs" || name == "logs" || name == "lfs" || name == "rr-cache";
}

template <typename Item>
void move_to_end(std::vector<Item>& to, std::vector<Item>& from) {
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

}  // namespace

void Candidates::absorb(Candidates other) {
    move_to_end(entries, other.entries);
    move_to_end(unlistable, other.unlistable);
    move_to_end(instructions, other.instructions);
    move_to_end(work_trees, other.work_trees);
    move_to_end(git_directories, other.git_directories);
}

bool EntryFilter::may_be_secret(std::string_view name) const {
    const auto may_match = [this](std::string_view each) { return secret_names->may_match(each); };
    return may_match(name) || (may_be_copy(name) && std::ranges::any_of(name_and_originals(name), may_match));
}

const NameRule* EntryFilter::contents_rule_of(std::string_view name) const {
    if (!contents_rules || !may_be_secret(name)) return nullptr;
    for (const auto& each : name_and_originals(name)) {
        const auto found = contents_rules->find(to_lower(each));
        if (found != contents_rules->end()) return found->second;
    }
    return nullptr;
}

QueuedDirectory EntryFilter::start_at(const Path& root) const {
    const std::string text = slashed(root);
    GitPlace git = GitPlace::outside;
    for (const auto name : split(text, '/')) git = git_place_of(name, git);
    return {root, git == GitPlace::nested ? nullptr : contents_rule_of(root.name()), git};
}

bool EntryFilter::is_notable(const DirectoryEntry& entry) const {
    if (!inodes.empty()) return entry.kind == EntryKind::file && inodes.contains(entry.inode);
    if (deny->may_match(entry.name)) return true;
    if (!secret_names) return false;
    return entry.kind == EntryKind::socket || entry.kind == EntryKind::fifo || may_be_secret(entry.name) ||
           protected_names->may_match(entry.name);
}

void EntryFilter::enter(const QueuedDirectory& parent, std::string_view name,
                        std::vector<QueuedDirectory>& below) const {
    Path path = parent.path / name;
    if (std::ranges::find(skipped, path) != skipped.end()) return;
    if (!is_exhaustive && unentered->may_match(name) && unentered->match(path, true)) return;
    const GitPlace git = git_place_of(name, parent.git);
    const NameRule* rule = parent.contents_rule ? parent.contents_rule : contents_rule_of(name);
    below.push_back({std::move(path), git == GitPlace::nested || name == ".git" ? nullptr : rule, git,
                     parent.depth + 1, parent.is_git_storage});
}

std::size_t EntryFilter::filter(const QueuedDirectory& directory, std::string_view entries,
                                std::vector<QueuedDirectory>& below, Candidates& found) const {
    const auto first_child = static_cast<std::ptrdiff_t>(below.size());
    const NameRule* contents_rule = inodes.empty() ? directory.contents_rule : nullptr;
    std::size_t count = 0;
    GitSigns signs;
    for (const auto entry : Entries(entries)) {
        ++count;
        signs.notice(entry);
        if (!directory.is_git_storage) add_instruction_places(directory.path, entry, found.instructions);
        const bool may_hold_more = entry.kind == EntryKind::directory || entry.kind == EntryKind::unknown;
        if (may_hold_more) enter(directory, entry.name, below);
        if (!directory.is_git_storage && ((contents_rule && !may_hold_more) || is_notable(entry))) {
            found.entries.push_back({directory.path / entry.name, entry.kind, contents_rule});
        }
    }
    if (signs.dot_git) found.work_trees.push_back(directory.path);
    // Inside .git one file is proof enough, or moving HEAD away would free the config at the next launch.
    const bool whole = signs.head && (signs.objects || signs.commondir);
    const bool in_git = directory.git != GitPlace::outside && !directory.is_git_storage;
    if (whole || (in_git && (signs.config || signs.commondir))) {
        found.git_directories.push_back(directory.path);
    }
    if (whole && in_git) {
        const auto children = std::ranges::subrange(below.begin() + first_child, below.end());
        for (auto& child : children) child.is_git_storage = is_git_storage(child.path.name());
        if (!is_exhaustive)
            below.erase(std::ranges::remove_if(children, &QueuedDirectory::is_git_storage).begin(),
                        below.end());
    }
    return count;
}

}  // namespace sbxc
