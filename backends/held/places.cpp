#include "backends/held/places.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/scan/fs/user_directories.h"
#include "compiler/scan/git/layout.h"

namespace sbxc::held {
namespace {

// By Influence. Stored items have these texts.
constexpr auto reason_endings = spellings("only inside the sandbox", "; a tool outside would run or obey it",
                                          "; it is among sbxc's own files, so it is never applied");

// Tools look for these in each directory above the one that they work in, as for many hidden names.
constexpr auto names_found_upwards = spellings(
    "agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md", "package.json",
    "pnpm-workspace.yaml", "cargo.toml", "rust-toolchain", "rust-toolchain.toml", "go.work", "go.mod",
    "pyproject.toml", "uv.toml", "conftest.py", "pytest.ini", "tox.ini", "setup.cfg", "gemfile", "rakefile",
    "justfile", "taskfile.yml", "vagrantfile", "settings.gradle", "settings.gradle.kts", "pom.xml",
    "directory.build.props", "directory.build.targets", "nuget.config", "global.json", "compose.yaml",
    "compose.yml", "docker-compose.yaml", "docker-compose.yml", "bin");

}  // namespace

Places::Places(CachedFileSystem& host, Path home, Path workspace)
    : host_(host), home_(std::move(home)), workspace_(std::move(workspace)) {
    // The next sbxc may start without the XDG variables that this one has.
    for (const auto& own : {user_directories(host_.environment(), home_), user_directories({}, home_)}) {
        add_own(own.config, 2);
        add_own(own.state, 1);
        add_own(own.cache, 0);
        for (const auto& directory : {own.config, own.state, own.cache}) add_obeyed(directory.parent());
    }
    for (const auto name : spellings("XDG_DATA_HOME", "XDG_RUNTIME_DIR", "ZDOTDIR")) {
        if (const auto directory = host_.path_in(name)) add_obeyed(*directory);
    }
    const std::string search_path = host_.variable("PATH").value_or("");
    for (const auto entry : split(search_path, home_.platform() == Platform::posix ? ':' : ';')) {
        const auto directory = Path::parse(entry, home_.platform());
        if (!directory) continue;
        obeyed_.insert(host_.resolve(*directory).real);
        if (directory->name() == "bin") add_obeyed(directory->parent());  // its libraries lie beside it
    }
    // Such as ~/.config/git, where that leads into a directory of dotfiles.
    for (const auto& directory : {home_, home_ / ".config", home_ / ".local"}) {
        for (const auto& [child, kind] : host_.children(host_.resolve(directory).real)) {
            if (kind == EntryKind::link && (directory != home_ || child.name().starts_with('.')))
                add_obeyed(child);
        }
    }
}

void Places::add_own(const Path& path, int depth) {
    const Resolved target = host_.resolve(path);
    own_.insert({path, target.real});
    for (const auto& [link, text] : target.links) links_to_own_.insert(link);
    if (depth == 0 || target.kind != FileKind::directory) return;
    for (const auto& [child, kind] : host_.children(target.real)) add_own(child, depth - 1);
}

void Places::add_obeyed(const Path& path) {
    const Path real = host_.resolve(path).real;
    if (!is_above_work(real)) obeyed_.insert(real);
}

bool Places::is_above_work(const Path& directory) const {
    return directory.contains(home_) || directory.contains(workspace_);
}

bool Places::is_systems(const Path& path) const {
    if (home_.contains(path) || (!workspace_.parent().is_root() && workspace_.parent().contains(path)))
        return false;
    return std::ranges::none_of(spellings("/tmp", "/var/tmp", "/dev/shm"),
                                [&path](std::string_view temp) { return Path::posix(temp).contains(path); });
}

// Whether all at and below this path is obeyed.
bool Places::is_obeyed_step(const Path& step) {
    const std::string name = to_lower(step.name());
    // A file HEAD makes its directory a repository, whose config and hooks git takes.
    if (name == ".git" || name == "head" || name == "node_modules" || name == "site-packages") return true;
    if (is_above_work(step.parent()) && (name.starts_with('.') || contains(name, ".config.") ||
                                         std::ranges::count(names_found_upwards, name) > 0))
        return true;
    if (!protected_names_.rules_for(step.name()).empty()) return true;
    // Another project of the user's, or its repository.
    const auto has = [&](std::string_view entry) {
        return host_.status(step / entry).kind != EntryKind::absent;
    };
    return host_.status(step).kind == EntryKind::directory && (has(".git") || has("HEAD"));
}

Influence Places::influence_at(const Path& path) {
    const Path real = host_.resolve(path.parent()).real / path.name();
    for (const Path& each : {path, real}) {
        // A link in the place of ~/.config would move the config.
        const auto overlaps = [&each](const Path& own) { return own.contains(each) || each.contains(own); };
        if (std::ranges::any_of(own_, overlaps) || links_to_own_.contains(each)) return Influence::on_sbxc;
    }
    if (is_pre_commits_patch(path) && path.parent().parent().name() == ".cache") return Influence::none;
    for (const Path& each : {path, real}) {
        if (lies_in(obeyed_, each) || is_systems(each)) return Influence::obeyed;
        for (Path step = each; !is_above_work(step); step.ascend()) {
            if (step.is_root() || is_obeyed_step(step)) return Influence::obeyed;
        }
    }
    return Influence::none;
}

Influence Places::influence_of(const Item& item, const Store& store) {
    const auto is_for = [&item](Influence influence) {
        return item.reason.ends_with(reason_endings.at(static_cast<std::size_t>(influence)));
    };
    if (is_for(Influence::on_sbxc)) return Influence::on_sbxc;
    // Every other reason is that of a protected file.
    if (!is_for(Influence::none)) return std::max(influence_at(item.path), Influence::obeyed);
    const bool is_pointer = item.path.name() == ".git" && is_own_worktree(item.path, store.content(item));
    return influence_at(is_pointer ? item.path.parent() : item.path);
}

bool Places::is_own_worktree(const Path& path, const Content& content) {
    constexpr std::string_view prefix = "gitdir: ";
    if (path.name() != ".git" || content.is_link || content.size > 4 * limits::kibibyte) return false;
    const std::string text = content.text();
    const auto repository = repository_at(host_, workspace_);
    if (!repository || !text.starts_with(prefix)) return false;
    const auto named =
        std::string_view(text).substr(prefix.size(), text.find_last_not_of('\n') + 1 - prefix.size());
    const Resolved target = host_.resolve(path.parent(), named);
    return target.real.parent() == repository->common_directory / "worktrees" &&
           linked_common_directory(host_, target.real) == repository->common_directory;
}

std::string vanishing_reason(std::string_view how, Influence influence) {
    return formatted(
        "{} a directory that exists {}{}", how, reason_endings.front(),
        influence == Influence::none ? "" : reason_endings.at(static_cast<std::size_t>(influence)));
}

bool is_pre_commits_patch(const Path& path) {
    return path.name().starts_with("patch") && path.parent().name() == "pre-commit";
}

}  // namespace sbxc::held
