#pragma once

#include <set>
#include <string>

#include "backends/held/store.h"
#include "compiler/scan/fs/cached_file_system.h"
#include "compiler/scan/sensitive/name_rules.h"

namespace sbxc::held {

// What a file would do once it was applied, from least to most.
enum class Influence {
    none,
    obeyed,   // a tool outside the sandbox would run or obey it
    on_sbxc,  // it would be part of sbxc's own config, state or cache, or decide where they are
};

// Tells that by a path on the host. No list has every tool's files, so all hidden names in the home count.
class Places {
public:
    Places(CachedFileSystem& host, Path home, Path workspace);

    Influence influence_at(const Path& path);
    // Also by what was known when the item was held, since variables and links may have changed.
    Influence influence_of(const Item& item, const Store& store);
    // Whether this is the `.git` file of a worktree of the workspace's own repository.
    bool is_own_worktree(const Path& path, const Content& content);

private:
    void add_own(const Path& path, int depth);
    void add_obeyed(const Path& path);
    bool is_obeyed_step(const Path& step);
    [[nodiscard]] bool is_systems(const Path& path) const;
    [[nodiscard]] bool is_above_work(const Path& directory) const;

    CachedFileSystem& host_;
    Path home_;
    Path workspace_;
    NameRules protected_names_{protected_names_table()};
    std::set<Path> own_;
    std::set<Path> links_to_own_;
    std::set<Path> obeyed_;
};

// The reason for a file of a private directory. `how` says how it got there, as in "moved to".
std::string vanishing_reason(std::string_view how, Influence influence);

// While its hooks run, pre-commit keeps the only copy of the unstaged changes there.
bool is_pre_commits_patch(const Path& path);

}  // namespace sbxc::held
