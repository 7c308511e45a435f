#include "compiler/scan/git/repositories.h"

#include <algorithm>

#include "compiler/base/hash.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"
#include "compiler/scan/git/refs.h"

namespace sbxc {
namespace {

constexpr std::size_t git_index_bytes = 256 * limits::mebibyte;
constexpr std::uint64_t compared_bytes = 64 * limits::mebibyte;
constexpr std::size_t sha1_bytes = 20;

}  // namespace

Repositories::Repositories(CachedFileSystem& host, const std::set<Path>& trees, const Path& home,
                           const RepositoryCandidates& candidates)
    : host_(host), trees_(trees), home_(home) {
    std::set<Path> claimed;
    for (const auto& work_tree : candidates.work_trees) {
        if (const auto repository = repository_at(host_, work_tree)) {
            all_.emplace(work_tree, *repository);
            claimed.insert({repository->git_directory, repository->common_directory});
        }
    }
    // Parents come first, so a submodule's git directory is known to be part of another.
    for (const auto& directory :
         std::set(candidates.git_directories.begin(), candidates.git_directories.end())) {
        if (lies_in(claimed, directory) || host_.status(directory / "objects").kind == EntryKind::absent)
            continue;
        all_.emplace(directory, Repository{directory, directory});
        claimed.insert(directory);
    }
    for (auto& [work_tree, repository] : all_) repository.ignored = is_ignored(work_tree);
}

const std::pair<const Path, Repository>* Repositories::owner_of(const Path& path) const {
    for (Path above = path; !all_.empty() && !above.is_root();) {
        above.ascend();
        const auto found = all_.find(above);
        if (found != all_.end() && found->second.git_directory != above) return &*found;
    }
    return nullptr;
}

const GitIndex& Repositories::index_of(const Repository& repository) {
    const auto [entry, is_new] = indexes_.try_emplace(repository.git_directory);
    if (!is_new) return entry->second;
    const auto hash_bytes = git_hash_bytes(host_, repository);
    const auto read = [&](const std::string& name) {
        auto bytes = host_.read_whole(repository.git_directory / name, git_index_bytes).value_or("");
        return GitIndex::parse(std::move(bytes), hash_bytes).value_or(GitIndex());
    };
    GitIndex& index = entry->second = read("index");
    if (!index.shared_index().empty()) index.add_shared(read("sharedindex." + index.shared_index()));
    return index;
}

std::vector<Repositories::Tracked> Repositories::tracked(const Path& path) {
    std::vector<Tracked> files;
    const auto* owner = owner_of(path);
    if (!owner) return files;
    for (const auto& entry : index_of(owner->second).at_or_below(path.below(owner->first))) {
        const auto file = owner->first.resolve(entry.name);
        if (file && path.contains(*file)) files.push_back({*file, std::string(entry.object)});
    }
    return files;
}

bool Repositories::has_content(const Tracked& file) {
    const FileStatus& status = host_.status(file.path);
    if (file.object.empty() || status.kind != EntryKind::file || status.size > compared_bytes) return false;
    if (host_.resolve(file.path).real != file.path) return false;
    Hasher hasher(file.object.size() == sha1_bytes ? Hasher::Algorithm::git_sha1 : Hasher::Algorithm::sha256);
    hasher.add("blob " + std::to_string(status.size) + '\0');
    std::uint64_t size = 0;
    const bool read = host_.disk().read(file.path, [&](std::string_view piece) {
        hasher.add(piece);
        size += piece.size();
        return size <= status.size;
    });
    return read && hasher.finish_hex() == to_hex(file.object);
}

GitObjects& Repositories::objects_of(const Path& work_tree) {
    return objects_.try_emplace(work_tree, host_, all_.at(work_tree)).first->second;
}

bool Repositories::is_only_staged(const Tracked& file) {
    const auto* owner = owner_of(file.path);
    GitObjects& objects = objects_of(owner->first);
    const auto lacks_it = [&](std::string_view ref) {
        const auto committed = objects.find(std::string(ref), file.path.below(owner->first));
        return committed && *committed != file.object;
    };
    return std::ranges::all_of(spellings("HEAD", "MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"), lacks_it);
}

std::optional<Path> Repositories::only_loose(const Tracked& file) {
    GitObjects& objects = objects_of(owner_of(file.path)->first);
    Path loose = objects.loose_file(file.object);
    const Resolved target = host_.resolve(loose);
    if (target.kind != FileKind::file || target.real != loose || objects.is_packed(file.object))
        return std::nullopt;
    return loose;
}

std::set<std::string> Repositories::used_elsewhere(const Path& work_tree, const std::set<std::string>& blobs,
                                                   const std::set<Path>& files) {
    auto used = objects_of(work_tree).find_anywhere("HEAD", blobs);
    for (const auto& entry : index_of(all_.at(work_tree)).entries()) {
        std::string object(entry.object);
        if (blobs.contains(object) && !files.contains(work_tree.resolve(entry.name).value_or(work_tree)))
            used.insert(std::move(object));
    }
    return used;
}

const std::string& Repositories::ignore_file(const Path& file) {
    const auto [entry, is_new] = ignore_files_.try_emplace(file);
    if (is_new) entry->second = host_.read_start(file, limits::mebibyte).value_or("");
    return entry->second;
}

bool Repositories::is_ignored(const Path& directory) {
    if (directory.is_root() || trees_.contains(directory)) return false;
    if (const auto known = ignored_.find(directory); known != ignored_.end()) return known->second;
    // A linked worktree is the user's own, though it often lies in an ignored directory.
    const auto linked = all_.find(directory);
    if (linked != all_.end() && linked->second.git_directory != linked->second.common_directory) {
        ignored_[directory] = false;  // two worktrees may each hold the other's repository
        if (!is_ignored(linked->second.common_directory)) return false;
    }
    const bool ignored =
        lies_in(trees_, directory) && (is_ignored(directory.parent()) || is_ignored_here(directory));
    return ignored_[directory] = ignored;
}

bool Repositories::is_ignored_here(const Path& directory) {
    const auto* owner = owner_of(directory);
    // No pattern applies to git's own files. A linked worktree may lie among them, though.
    if (owner && owner->second.common_directory.contains(directory) &&
        !owner->second.common_directory.contains(owner->first))
        return false;
    if (directory.name() == "node_modules") return true;
    // A repository of dotfiles ignores everything, and so says nothing.
    if (!owner || owner->first.contains(home_)) return false;
    const auto& [work_tree, repository] = *owner;
    std::optional<bool> verdict;
    for (Path above = directory; !verdict && above != work_tree;) {
        above.ascend();
        verdict = ignores_directory(ignore_file(above / ".gitignore"), directory.below(above));
    }
    if (!verdict) {
        verdict = ignores_directory(ignore_file(repository.common_directory / "info/exclude"),
                                    directory.below(work_tree));
    }
    // Or one line added to .gitignore would free a submodule's hooks at the next launch.
    return verdict.value_or(false) && tracked(directory).empty();
}

std::optional<bool> ignores_directory(std::string_view ignore_file, std::string_view directory) {
    const auto name = directory.substr(directory.rfind('/') + 1);
    std::optional<bool> verdict;
    for (auto line : split(ignore_file, '\n')) {
        if (line.ends_with('\r')) line.remove_suffix(1);
        while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
        if (line.empty() || line.starts_with('#')) continue;
        const bool negated = line.starts_with('!');
        if (negated) line.remove_prefix(1);
        if (line.ends_with('/')) line.remove_suffix(1);
        const bool anchored = contains(line, "/");
        if (line.starts_with('/')) line.remove_prefix(1);
        if (anchored ? glob_matches_path(line, directory) : glob_matches_name(line, name)) verdict = !negated;
    }
    return verdict;
}

}  // namespace sbxc
