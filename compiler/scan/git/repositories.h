#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/scan/git/index.h"
#include "compiler/scan/git/layout.h"
#include "compiler/scan/git/objects.h"

namespace sbxc {

// What a walk found that may be a repository.
struct RepositoryCandidates {
    std::vector<Path> work_trees;       // have an entry ".git"
    std::vector<Path> git_directories;  // have HEAD and objects, or the like
};

// The repositories in the walked trees, and what they track and ignore. An index is read when first needed.
class Repositories {
public:
    struct Tracked {
        Path path;
        std::string object;  // as in IndexEntry
    };

    Repositories(CachedFileSystem& host, const std::set<Path>& trees, const Path& home,
                 const RepositoryCandidates& candidates);

    [[nodiscard]] const std::map<Path, Repository>& all() const { return all_; }
    // The nearest work tree above the path.
    [[nodiscard]] const std::pair<const Path, Repository>* owner_of(const Path& path) const;

    // What the owner's index has at or below the path.
    std::vector<Tracked> tracked(const Path& path);
    // Whether the file is, byte for byte, the blob of that name.
    bool has_content(const Tracked& file);
    // Whether the index has it from `git add`, and not from HEAD or a commit that is being merged.
    bool is_only_staged(const Tracked& file);
    // The real path of the blob's loose object, unless there is none or a pack has the blob too.
    std::optional<Path> only_loose(const Tracked& file);
    // Those of the blobs that HEAD has anywhere, or the index for a file other than these.
    std::set<std::string> used_elsewhere(const Path& work_tree, const std::set<std::string>& blobs,
                                         const std::set<Path>& files);
    // Whether the directory lies in a build tree or the like, where nothing is protected.
    bool is_ignored(const Path& directory);

private:
    const GitIndex& index_of(const Repository& repository);
    GitObjects& objects_of(const Path& work_tree);
    bool is_ignored_here(const Path& directory);
    const std::string& ignore_file(const Path& file);

    CachedFileSystem& host_;
    const std::set<Path>& trees_;
    const Path& home_;
    std::map<Path, Repository> all_;
    std::map<Path, GitIndex> indexes_;
    std::map<Path, GitObjects> objects_;
    std::map<Path, std::string> ignore_files_;
    std::map<Path, bool> ignored_;
};

// What the last line of an ignore file that matches a directory says of it: true for ignored. Pure.
// `directory` is '/'-separated, and relative to where the file applies.
std::optional<bool> ignores_directory(std::string_view ignore_file, std::string_view directory);

}  // namespace sbxc
