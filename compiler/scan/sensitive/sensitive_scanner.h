#pragma once

#include <map>
#include <set>
#include <string>

#include "compiler/scan/sensitive/scanner.h"
#include "compiler/scan/sensitive/secret_finder.h"
#include "compiler/scan/sensitive/walker.h"

namespace sbxc {

struct ScanScope {
    ScanRules rules;
    Path home;
    std::optional<Path> workspace;  // no built-in rule hides it, or a directory above it
    std::set<Path> examined{};      // not walked, but reported if secret or inside one
    std::set<Path> trusted{};       // shown and not walked, unless a deny pattern reaches into them
    // Deny patterns whose directories are searched all the same. A link or a git config in such a directory
    // can mark a file elsewhere as secret or protected, and a project's `deny` must not switch that off.
    std::set<std::string> searched_deny{};
};

// Surveys trees, and remembers the last survey so as to tell what a command has changed.
class SensitiveScanner {
public:
    SensitiveScanner(Disk& disk, const ScanOptions& options);

    SensitivePaths find_sensitive(CachedFileSystem& host, ScanScope order);

    // See Scanner.
    [[nodiscard]] const ObeyedFiles& obeyed() const { return obeyed_; }
    [[nodiscard]] const SensitivePaths& sensitive() const { return last_; }
    [[nodiscard]] const std::vector<Path>& roots() const { return roots_; }
    [[nodiscard]] const std::vector<Path>& instructions() const { return instructions_; }
    Rescan rescan(CachedFileSystem& host, Rescan::Depth depth);
    Relevance relevance(const Path& path);
    std::set<Path> stale_files(CachedFileSystem& host);
    std::optional<bool> matches_index(CachedFileSystem& host, const Path& file) const;

private:
    struct Patterns {
        PatternSet set;
        std::map<std::string, Resolved> paths{};  // of the patterns without wildcards
        std::set<Path> bases{};                   // the real directories where the others start
    };
    // What git's index had at or below a path.
    struct Indexed {
        Path index;
        FileVersion version;
        std::map<Path, std::string> blobs;
    };
    struct Walked {
        std::vector<Path> roots;
        EntryFilter entry_filter;
        Candidates candidates;
    };

    static Patterns read_patterns(CachedFileSystem& host, const std::set<std::string>& patterns);
    Walked walk_trees(CachedFileSystem& host, bool is_exhaustive);
    std::map<Path, Secret> find_secrets(CachedFileSystem& host, Walked& walked, Repositories& repositories);
    void find_denied_in_trusted(const Patterns& deny, SecretFinder& finder);
    void hide_own_directories(CachedFileSystem& host, SecretFinder& finder) const;
    ObeyedFiles find_protected(CachedFileSystem& host, const Candidates& candidates,
                               Repositories& repositories, SensitivePaths& sensitive);

    Repositories known_repositories(CachedFileSystem& host) const;
    void remember_indexed(CachedFileSystem& host, Repositories& repositories);

    bool uses_cache_;
    Walker walker_;
    NameRules secret_names_{secret_names_table()};
    NameRules protected_names_{protected_names_table()};
    std::map<std::string, const NameRule*, std::less<>> contents_rules_;

    std::optional<ScanScope> order_;
    SensitivePaths last_;
    ObeyedFiles obeyed_;
    std::vector<Path> roots_;
    std::vector<Path> instructions_;
    std::optional<std::string> plain_directory_;  // the last one of which no rule knows any component
    std::optional<Patterns> deny_;
    std::optional<Patterns> unentered_;  // deny_ without ScanScope::searched_deny, if that has any
    std::map<Path, Indexed> indexed_;    // by protected path
};

}  // namespace sbxc
