#include "compiler/scan/sensitive/git_files.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc {
namespace {

Path ignore_file() {
    return own_directory() / git_ignore_name;
}

std::string ignore_line(std::string_view name) {
    std::string line = "/";
    for (const char byte : name) {
        if (contains("\\*?[ ", std::string_view(&byte, 1))) line += '\\';
        line += byte == '\n' || byte == '\r' ? '?' : byte;
    }
    return line + '\n';
}

std::string as_lines(std::string text) {
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    return text;
}

}  // namespace

std::optional<Path> work_tree_of(const Path& masked, const SensitivePaths& sensitive,
                                 const std::set<Path>& trees) {
    std::optional<Path> tree;
    for (Path above = masked; !above.is_root();) {
        above.ascend();
        if (sensitive.repositories.contains(above)) return above;
        if (!tree && trees.contains(above)) tree = above;
    }
    return tree;
}

Path git_config_file() {
    return own_directory() / "gitconfig";
}

Path git_network_config_file() {
    return own_directory() / "gitconfig-network";
}

Path public_keys_directory() {
    return own_directory() / "public-keys";
}

bool is_public_keyring(const Path& file) {
    return std::ranges::count(spellings("pubring.gpg", "pubring.kbx", "pubring.db"), file.name()) > 0;
}

void add_git_ignore_file(Sandbox& sandbox, const Scan& scan) {
    for (const auto& [path, text] : scan.git_files) sandbox.launch_options.generated[path].content = text;
    sandbox.launch_options.generated[ignore_file()].content = as_lines(scan.git_excludes);
}

void add_git_config(Sandbox& sandbox, const Scan& scan) {
    // As the system's config, it gives way to a persistent home's and to the repository's.
    std::string config;
    if (sandbox.files.access(Path::posix("/etc/gitconfig")) != Access::none)
        config = "[include]\n\tpath = /etc/gitconfig\n";
    config += as_lines(scan.git_config) + "[core]\n\texcludesFile = " + ignore_file().text() + '\n';
    const Path config_file = git_config_file();
    sandbox.launch_options.generated[config_file].content = config;
    sandbox.environment.try_emplace("GIT_CONFIG_SYSTEM", config_file.text());
}

void ignore_in_git(Sandbox& sandbox, const SensitivePaths& sensitive, const Path& masked) {
    auto& launch_options = sandbox.launch_options;
    const auto file = launch_options.generated.find(ignore_file());
    if (file == launch_options.generated.end()) return;
    const auto tree = work_tree_of(masked, sensitive, launch_options.scan_rules.trees);
    if (!tree) return;
    for (auto each = file; each != launch_options.generated.end(); ++each) {
        if (!each->first.text().starts_with(ignore_file().text())) break;
        each->second.content += ignore_line(masked.below(*tree));
    }
    // A repository's own core.excludesFile would otherwise take this one's place.
    if (launch_options.passed.contains("GIT_CONFIG_COUNT")) return;
    if (sandbox.environment.try_emplace("GIT_CONFIG_COUNT", "1").second) {
        sandbox.environment["GIT_CONFIG_KEY_0"] = "core.excludesFile";
        sandbox.environment["GIT_CONFIG_VALUE_0"] = ignore_file().text();
    }
}

std::string tracked_hidden_warning(const std::set<Path>& tracked) {
    const auto& first = tracked.begin()->text();
    return formatted(
        "{}{} is tracked by git, but hidden, so `git add -A`, `commit -a` and `stash` will fail: name the "
        "files to add, or outside the sandbox run `git update-index --skip-worktree {}`",
        first, tracked.size() > 1 ? formatted(" (like {} more)", tracked.size() - 1) : "",
        shell_quote(first));
}

std::string staged_hidden_warning(const Path& file) {
    return formatted(
        "{} is hidden but staged, so `git commit` would commit it, and `git add -A`, `commit -a`, `stash`, "
        "`gc` and a `diff` that includes it will fail: outside the sandbox, run "
        "`git reset -q -- {} && git prune`",
        file.text(), shell_quote(file.text()));
}

std::string rogue_commondir_warning(const Path& commondir) {
    return commondir.text() +
           " makes git take its config and hooks from another directory, and git did not put it there: "
           "look at it and remove it before you run git";
}

}  // namespace sbxc
