#include "backends/held/linux/vanishing.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <climits>

#include "backends/held/linux/entry.h"
#include "backends/held/places.h"
#include "backends/os/linux/io.h"
#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/hash.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"
#include "compiler/glob/pattern_set.h"
#include "compiler/scan/fs/user_directories.h"
#include "compiler/scan/sensitive/tables.h"

namespace sbxc::held {
namespace {

// Why a file is held.
enum class Worth { none, saved, moved, worktree };

// Whether each file has the content that the patch gives it.
bool is_applied(const std::string& patch, const Path& work_tree) {
    std::string_view name;
    for (const auto line : split(patch, '\n')) {
        if (line.starts_with("diff --git "))
            name = line.substr(std::min(line.rfind(" b/"), line.size() - 3) + 3);
        if (!line.starts_with("index ") || !contains(line, "..")) continue;
        const auto wanted = split(line.substr(line.find("..") + 2), ' ').front();
        const auto file = work_tree.resolve(name);
        const auto content = file && work_tree.contains(*file) ? open_entry(*file) : std::nullopt;
        std::string found(wanted.size(), '0');
        if (content) {
            Hasher hasher(Hasher::Algorithm::git_sha1);
            hasher.add(formatted("blob {}", content->size) + '\0');
            content->read([&hasher](std::string_view piece) { hasher.add(piece); });
            found = hasher.finish_hex();
        }
        if (!found.starts_with(wanted)) return false;
    }
    return true;
}

class VanishingFiles {
public:
    VanishingFiles(const PrivateDirectories& directories, const Sandbox& sandbox, const Path& home,
                   const Path& workspace, Scanner& scanner, Holder& holder)
        : moved_(directories.moved),
          sandbox_(sandbox),
          home_(home),
          workspace_(workspace),
          scanner_(scanner),
          holder_(holder) {}

    void search(const Path& top, const Descriptor& directory) {
        struct stat status{};
        if (::fstat(directory.get(), &status) != 0) return;
        device_ = status.st_dev;
        is_root_ = top.is_root();
        visit(top, directory, top == home_ ? Worth::saved : Worth::none);
    }

private:
    void visit(const Path& path, const Descriptor& directory, Worth worth) {
        const std::string name = formatted("/proc/self/fd/{}", directory.get());
        if (::access(name.c_str(), R_OK | X_OK) != 0) ::chmod(name.c_str(), S_IRWXU);
        const auto listing = scanner_.disk().list(Path::posix(name) / ".").value_or(DirectoryContent());
        for (const auto entry : Entries(listing.entries)) {
            if (entry.name == "CACHEDIR.TAG" && worth == Worth::saved) worth = Worth::none;
            if (entry.name == ".git" && is_worktree_pointer(directory)) worth = Worth::worktree;
        }
        for (const auto entry : Entries(listing.entries)) {
            const Path child = path / entry.name;
            const bool is_directory = entry.kind == EntryKind::directory;
            if (sandbox_.files.rules().contains(child) || child.text().size() >= PATH_MAX) continue;
            // Such as /var/run, which MXC makes.
            if (is_root_ && entry.kind == EntryKind::link && !home_.contains(child)) continue;
            const Worth own = worth_of(child, is_directory, worth);
            if (!is_directory && own == Worth::none && moved_) continue;
            const Descriptor opened(
                ::openat(directory.get(), std::string(entry.name).c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
            struct statx status{};
            if (::statx(opened.get(), "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &status) != 0) {
                holder_.warn(system_failure("hold " + child.text(), errno).message());
            } else if (makedev(status.stx_dev_major, status.stx_dev_minor) != device_) {
                continue;  // a grant, below a directory that the command has renamed
            } else if (is_directory) {
                visit(child, opened, own);
            } else {
                hold(child, opened, own == Worth::none && kept_its_times(status) ? Worth::moved : own);
            }
        }
    }

    Worth worth_of(const Path& path, bool is_directory, Worth inherited) {
        if (moved_ && moved_->contains(path)) return Worth::moved;
        if (is_directory && (path.contains(workspace_) || path == home_))
            return std::max(inherited, Worth::saved);
        if (!is_directory && is_pre_commits_patch(path)) return std::max(inherited, Worth::saved);
        if (inherited != Worth::saved || !home_.contains(path)) return inherited;
        if (disposable_.empty()) {
            for (const auto& entry : disposable_paths_table())
                disposable_.add({}, formatted("{}/{}", escape_glob(slashed(home_)), entry.key));
        }
        return disposable_.match(path, is_directory) == nullptr ? inherited : Worth::none;
    }

    // Without a broker, this is the only sign of a move: `mv` gives the copy the times of the original.
    static bool kept_its_times(const struct statx& status) {
        const auto& born = (status.stx_mask & STATX_BTIME) != 0 ? status.stx_btime : status.stx_ctime;
        return S_ISREG(status.stx_mode) && std::tie(status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec) <
                                               std::tie(born.tv_sec, born.tv_nsec);
    }

    [[nodiscard]] bool is_worktree_pointer(const Descriptor& directory) const {
        constexpr std::string_view prefix = "gitdir: ";
        const auto pointer =
            content_of(Descriptor(::openat(directory.get(), ".git", O_PATH | O_NOFOLLOW | O_CLOEXEC)));
        const std::string text = pointer && pointer->size < PATH_MAX ? pointer->text() : "";
        const auto target = text.starts_with(prefix)
                                ? Path::parse(trim(text).substr(prefix.size()), Platform::posix)
                                : std::nullopt;
        const auto host = target ? sandbox_.files.host_path(*target) : std::nullopt;
        return host && scanner_.examine(*host).kind == FileKind::directory &&
               target->parent().name() == "worktrees";
    }

    // As when a move was interrupted, or the file was copied back.
    [[nodiscard]] bool is_still_on_host(const Path& path, const Content& content) const {
        for (Path above = path; moved_ && !above.is_root(); above.ascend()) {
            const auto move = moved_->find(above);
            if (move == moved_->end()) continue;
            const auto original = open_entry(move->second / path.below(above));
            return original && original->size == content.size && content.holes <= max_obeyed_bytes &&
                   original->sha256() == content.sha256();
        }
        return false;
    }

    // The state and cache of an sbxc that ran inside. What that one has held, though, may be the only copy.
    [[nodiscard]] bool is_kept_by_inner_sbxc(const Path& path) const {
        return std::ranges::any_of(std::array{sandbox_.environment, Variables()},
                                   [&](const Variables& variables) {
                                       const UserDirectories own = user_directories(variables, home_);
                                       if ((own.state / "held").contains(path))
                                           return !path.name().ends_with(".content");
                                       return own.state.contains(path) || own.cache.contains(path);
                                   });
    }

    void hold(const Path& path, const Descriptor& file, Worth worth) {
        static constexpr auto ways = spellings("", "saved in", "moved to", "part of a git worktree in");
        try {
            const auto content = worth == Worth::none ? std::nullopt : content_of(file);
            if (!content || (worth == Worth::saved && content->size == 0) || is_still_on_host(path, *content))
                return;
            if (worth == Worth::saved && is_kept_by_inner_sbxc(path)) return;
            if (is_pre_commits_patch(path) && content->size <= limits::document_bytes &&
                is_applied(content->text(), workspace_))
                return;
            // The user's own links, such as ~/.config into a repository of dotfiles, are followed now.
            const Path parent = home_.contains(path)
                                    ? scanner_.examine(path.parent()).target.value_or(path.parent())
                                    : path.parent();
            if (!places_) places_.emplace(host_.emplace(scanner_.look()), home_, workspace_);
            const Influence influence =
                places_->influence_at(places_->is_own_worktree(path, *content) ? path.parent() : path);
            holder_.rescue(
                {parent / path.name(), vanishing_reason(ways.at(static_cast<std::size_t>(worth)), influence)},
                *content);
        } catch (const Error& error) {
            holder_.warn(
                formatted("{} ends with the sandbox, and cannot be held: {}", path.text(), error.message()));
        }
    }

    const std::optional<std::map<Path, Path>>& moved_;
    const Sandbox& sandbox_;
    const Path& home_;
    const Path& workspace_;
    Scanner& scanner_;
    Holder& holder_;
    PatternSet disposable_{Platform::posix};
    std::optional<CachedFileSystem> host_;  // these two once a file is held
    std::optional<Places> places_;
    dev_t device_ = 0;
    bool is_root_ = false;
};

}  // namespace

void hold_vanishing_files(const PrivateDirectories& directories, const Sandbox& sandbox, const Path& home,
                          const Path& workspace, Scanner& scanner, Holder& holder) {
    VanishingFiles files(directories, sandbox, home, workspace, scanner, holder);
    for (const auto& [top, directory] : directories.opened) files.search(top, directory);
}

}  // namespace sbxc::held
