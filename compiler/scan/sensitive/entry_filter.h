#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "compiler/glob/pattern_set.h"
#include "compiler/scan/fs/entries.h"
#include "compiler/scan/git/repositories.h"
#include "compiler/scan/sensitive/name_rules.h"

namespace sbxc {

// `top` is named like a git directory; `nested` lies below its modules/ or worktrees/.
enum class GitPlace { outside, top, nested };

// A directory to list, and what its ancestors say of it.
struct QueuedDirectory {
    Path path;
    const NameRule* contents_rule = nullptr;  // it lies in a directory such as secrets/
    GitPlace git = GitPlace::outside;
    int depth = 0;
    bool is_git_storage = false;  // such as objects/ and refs/, where names say nothing of the content
};

// An entry that deserves a closer look.
struct Candidate {
    Path path;
    EntryKind kind = EntryKind::absent;
    const NameRule* contents_rule = nullptr;
};

struct Candidates : RepositoryCandidates {
    std::vector<Candidate> entries;
    std::vector<Path> unlistable;
    std::vector<Path> instructions;  // see instruction_places()

    void absorb(Candidates other);
};

// Picks from each directory the few entries that matter, by names alone. Several threads use one.
struct EntryFilter {
    const PatternSet* deny = nullptr;
    const GlobTable* secret_names = nullptr;  // without these, only `deny` is looked for
    const GlobTable* protected_names = nullptr;
    const std::map<std::string, const NameRule*, std::less<>>* contents_rules = nullptr;
    const PatternSet* unentered = deny;  // the directories that the walk stays out of
    std::vector<Path> skipped{};
    std::set<std::uint64_t> inodes{};  // if any, these files are all that is wanted
    // A command has written to the tree, and may have hidden a file where a walk would not look or would
    // give up. The walk then enters denied directories and git's storage, and has no limit.
    bool is_exhaustive = false;

    [[nodiscard]] QueuedDirectory start_at(const Path& root) const;
    // Returns the number of entries.
    std::size_t filter(const QueuedDirectory& directory, std::string_view entries,
                       std::vector<QueuedDirectory>& below, Candidates& found) const;

    [[nodiscard]] bool may_be_secret(std::string_view name) const;

private:
    [[nodiscard]] bool is_notable(const DirectoryEntry& entry) const;
    [[nodiscard]] const NameRule* contents_rule_of(std::string_view name) const;
    void enter(const QueuedDirectory& parent, std::string_view name,
               std::vector<QueuedDirectory>& below) const;
};

}  // namespace sbxc
