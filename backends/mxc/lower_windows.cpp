#include <algorithm>

#include "backends/mxc/command_line.h"
#include "backends/mxc/errors.h"
#include "backends/mxc/limitations.h"
#include "backends/mxc/lowering.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/base/windows_path.h"

namespace sbxc::mxc {
namespace {

// On Windows a grant only adds rights, and a denial holds for all below it.
void drop_overlaps(Lowered& lowered) {
    PathLists kept;
    std::vector<Path> unprotected;
    std::vector<Path> unreachable;
    for (const auto& [path, access] : lowered.paths.entries()) {
        const auto above = kept.above(path);
        if (above == Access::none) {
            if (access != Access::none) unreachable.push_back(path);
        } else if (above == Access::write && access == Access::read) {
            unprotected.push_back(path);
        } else if (above != access) {
            kept.add(path, access);
        }
    }
    lowered.paths = std::move(kept);
    if (!unprotected.empty()) {
        lowered.gaps.insert(no_protected_paths_on_windows(some_of(unprotected)));
    }
    if (!unreachable.empty()) {
        lowered.gaps.insert({"masked-directories", formatted("nothing in a denied directory can be shown: {}",
                                                             some_of(unreachable))});
    }
}

void settle_variables(Lowered& lowered, const Path& home) {
    std::map<std::string, std::string> spelling;
    std::map<std::string, std::string> kept;
    for (const auto& [name, value] : lowered.environment) {
        const auto& first = spelling.try_emplace(fold_windows_case(name), name).first->second;
        if (kept.try_emplace(first, value).first->second == value) continue;
        throw Error(errors::mxc_unsupported,
                    formatted("{} and {} are one variable on Windows, and have two values", first, name),
                    "spell the name one way");
    }
    // Without these two, Windows cannot start a process in a container.
    if (!spelling.contains("SYSTEMROOT")) kept.emplace("SystemRoot", "C:\\Windows");
    if (!spelling.contains("LOCALAPPDATA")) kept.emplace("LOCALAPPDATA", (home / "AppData/Local").text());
    lowered.environment = std::move(kept);
}

// With no private home to start in, a command that sees no workspace starts where every container may read.
void settle_directory(const Sandbox& sandbox, Lowered& lowered) {
    if (sandbox.files.access(sandbox.cwd) != Access::none) return;
    for (const auto& [name, value] : lowered.environment) {
        const auto windows = Path::parse(value, Platform::windows);
        if (windows && fold_windows_case(name) == "SYSTEMROOT") lowered.cwd = *windows / "System32";
    }
}

void check_program(const Sandbox& sandbox, Lowered& lowered) {
    if (sandbox.argv.empty()) return;
    const auto name = windows_program_name(sandbox.argv[0]);
    if ((name == "powershell" || name == "pwsh") && !sandbox.windows.ui) {
        throw Error(errors::mxc_unsupported, "PowerShell cannot start while the sandbox's UI is locked",
                    "set `windows: {ui: true}` in a policy, or use another shell");
    }
    const auto has_pair = [](const std::string& word) { return contains(word, "\\\\"); };
    if ((name == "bash" || name == "sh") &&
        std::ranges::any_of(std::span(sandbox.argv).subspan(1), has_pair)) {
        lowered.gaps.insert({"backslashes", "Git Bash may read two backslashes in its arguments as one"});
    }
}

void note_windows_gaps(const Sandbox& sandbox, Lowered& lowered) {
    auto& gaps = lowered.gaps;
    gaps.insert({"system-paths", "a container can also read what Windows opens to every container"});
    for (const auto& [path, access] : lowered.paths.entries()) {
        if (access == Access::none && !sandbox.windows.dacl_mutation) {
            gaps.insert(
                {"denied-paths", "exec refuses a host whose MXC cannot deny paths without editing ACLs"});
        }
        if (access == Access::write && path.is_root()) {
            gaps.insert({"volume-root", "a writable volume root may not reach the files below it"});
        }
    }
    if (sandbox.network.mode == NetworkMode::host) {
        gaps.insert(
            {"host-loopback", "a container reaches the internet, but not the host or its local network"});
    }
    if (!sandbox.environment.contains("HOME"))
        gaps.insert({"private-home", "there is none, unless --home names one"});
    if (sandbox.windows.ui) gaps.insert({"ui", "the command may open windows"});
    if (sandbox.windows.dacl_mutation) gaps.insert({"acl-edits", "MXC may edit the host's ACLs for the run"});
}

}  // namespace

Lowered lower_for_windows(const Sandbox& sandbox, const Path& home) {
    Lowered lowered = under_host_names(sandbox);
    drop_overlaps(lowered);
    settle_variables(lowered, home);
    settle_directory(sandbox, lowered);
    check_program(sandbox, lowered);
    note_windows_gaps(sandbox, lowered);
    return lowered;
}

}  // namespace sbxc::mxc
