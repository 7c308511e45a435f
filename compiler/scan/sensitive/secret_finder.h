#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "compiler/scan/git/repositories.h"
#include "compiler/scan/sensitive/entry_filter.h"

namespace sbxc {

// Decides what is hidden: by the policy's patterns, by names and content, and by being the same file.
class SecretFinder {
public:
    SecretFinder(CachedFileSystem& host, NameRules& names, const PatternSet& deny, const PatternSet& reveal,
                 const std::optional<Path>& workspace)
        : host_(host), names_(names), deny_(deny), reveal_(reveal), workspace_(workspace) {}

    void consider(const Candidate& candidate);
    // Checks a path that no walk reached, and its ancestors.
    void consider_with_ancestors(const Path& path);
    void consider_denied(const Path& path);
    void consider_host_credentials(const Path& home);
    // Hides what a secret's name in the home leads to, as from ~/.netrc to ~/dotfiles/netrc, if that is in
    // view.
    void consider_links_of_home(const Path& home, const std::set<Path>& in_view);
    void hide_unlistable(const Path& directory);
    // Hides the target even if a `reveal` pattern matches it.
    void force(const Resolved& target, std::string rule, std::string pattern = {});

    // The inodes of secrets that have further names, and what to do with a file that has such an inode.
    [[nodiscard]] std::set<std::uint64_t> shared_inodes() const;
    void consider_hard_link(const Path& file);

    // Drops what lies inside another secret, and asks git about the rest.
    std::map<Path, Secret> finish(Repositories& repositories, const std::set<Path>& trees);

private:
    using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

    void apply(const NameRule& rule, const Path& path, const Resolved& target, bool by_location);
    void apply_name_rules(const Path& path, const Resolved& target, const Path* subject);
    std::vector<std::string> with_copies(const Path& directory, const std::string& below);
    const std::map<Path, EntryKind>& listed(const Path& directory);
    std::vector<Path> expand_in_home(const Path& home, std::string_view glob);
    void apply_through_links(const NameRule& rule, const Path& path, const std::set<Path>& in_view);
    bool content_shows(const NameRule& rule, const Path& file);
    void hide(const Path& path, const Secret& secret);
    void hide_linked(const Path& link, const std::string& rule);
    void hide_around_revealed(const Path& directory, const Secret& secret);
    bool holds_revealed(const Path& directory, int depth);
    void trace_contents(const Path& directory, const Secret& secret);
    void hide_mounted_sockets(const std::set<Path>& trees);
    void note_other_names(const Path& file, const Secret& secret);
    void record(const Path& path, Secret secret);
    [[nodiscard]] bool is_covered(const Path& path) const;
    void ask_git(const Path& path, Secret& secret, Repositories& repositories, const std::set<Path>& trees);
    void hide_staged(std::map<Path, Secret>& found, Repositories& repositories);

    CachedFileSystem& host_;
    NameRules& names_;
    const PatternSet& deny_;
    const PatternSet& reveal_;
    const std::optional<Path>& workspace_;
    std::map<Path, Secret> secrets_;
    std::map<Path, std::map<Path, EntryKind>> listed_;
    std::map<FileIdentity, std::pair<Path, Secret>> shared_files_;
    std::map<Path, Path> hard_links_;  // to the secret that each is a name of
    std::vector<Repositories::Tracked>
        staged_;  // with a content that is in no commit, and that git would show
};

}  // namespace sbxc
