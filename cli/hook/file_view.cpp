#include "cli/hook/file_view.h"

#include <algorithm>
#include <filesystem>

#include "backends/backend.h"
#include "backends/os/files.h"
#include "cli/hook/errors.h"
#include "cli/hook/obeyed_write.h"
#include "compiler/base/format.h"
#include "compiler/base/native_path.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"
#include "compiler/report/explain/path_answer.h"
#include "compiler/scan/sensitive/name_rules.h"
#include "compiler/scan/sensitive/secret_names.h"

namespace sbxc::hook {
namespace {

std::optional<std::string> link_on_host(const Path& path) {
    std::error_code no_link;
    const auto text = std::filesystem::read_symlink(to_native(path.text()), no_link);
    return no_link ? std::nullopt : std::optional(from_native(text));
}

// The rule by which a file at this path would be protected, once it exists.
std::optional<std::string> protection_by_name(const Path& path, const Path& top) {
    NameRules names(protected_names_table());
    for (Path at = path; at != top && !at.is_root(); at.ascend()) {
        if (to_lower(at.name()) == ".git") return "git";
        for (const NameRule* rule : names.rules_for(at.name())) {
            const auto covers = [&](const std::string& below) {
                return (at / below).contains(path) &&
                       rule->fits(at / below == path ? FileKind::file : FileKind::directory);
            };
            if (std::ranges::any_of(rule->below, covers)) return rule->rule;
        }
    }
    return std::nullopt;
}

bool lies_below_any(const Path& real, const Path& home, std::span<const std::string_view> globs) {
    const std::string name = home.contains(real) ? real.below(home) : "";
    return std::ranges::any_of(globs, [&](std::string_view glob) {
        return glob_matches_path(glob, name) || glob_matches_path(formatted("{}/**", glob), name);
    });
}

}  // namespace

Path real_path(Scanner& scanner, const Path& path) {
    return scanner.examine(path).target.value_or(path);
}

FileView::FileView(const Conversation& conversation, const Manifest& manifest, Scanner& scanner)
    : conversation_(&conversation),
      report_(review_manifest(manifest, parse_sandbox(manifest))),
      scanner_(&scanner) {}

Path FileView::host_path(const Path& inside, Access access) const {
    const Sandbox& sandbox = report_.sandbox;
    const auto refuse = [&](const std::string& why, const std::string& grant) {
        return Error(errors::file_access,
                     formatted("the sandbox cannot {} {}: {}", name_of(access), inside.text(), why),
                     grant.starts_with("--") ? "leave it alone, or ask the user for " + grant : grant);
    };
    const PathAnswer answer = answer_for_path(report_, inside, link_on_host);
    const auto target = sandbox.files.host_path(answer.reached);
    if (answer.access < access)
        throw refuse(answer.why.text(), access == Access::read ? answer.to_read : answer.to_write);
    if (!target || sandbox.launch_options.generated.contains(answer.reached) ||
        real_path(*scanner_, *target) != *target)
        throw refuse("a command sees another file there than this tool would", "use a shell command");
    if (access == Access::write) {
        // A tool may replace or delete the last link rather than follow it.
        const Path entry = answer_for_path(report_, inside.parent(), link_on_host).reached / inside.name();
        if (sandbox.files.access(entry) != Access::write)
            throw refuse("the link to it is read-only", "name the file itself");
        if (sandbox.launch_options.audit_log == target)
            throw refuse("it is sbxc's audit log", "leave it alone");
        if (entry != answer.reached) require_plain_new_file(entry);
        require_plain_new_file(answer.reached);
    }
    return real_path(*scanner_, inside) == *target ? inside : *target;
}

// What a command writes at such a path is held, or goes to a private home. A tool's write can only be
// refused.
void FileView::require_plain_new_file(const Path& inside) const {
    const auto& [top, mount] = *report_.sandbox.files.mount_for(inside);
    const Location& location = conversation_->location;
    if (mount.source && top == location.home) {
        throw Error(errors::file_access, formatted("{} is outside the workspace", inside.text()),
                    "write to the workspace or /tmp instead");
    }
    if (mount.source && conversation_->owns(*mount.source)) return;
    const Path start = location.workspace.contains(inside) ? location.workspace : top.parent();
    auto rule = protection_by_name(inside, start);
    if (const auto on_host = report_.sandbox.files.host_path(inside); on_host && !rule)
        rule = rule_once_written(*on_host, scan_rules(), location);
    if (rule) {
        throw Error(
            errors::file_access,
            formatted("a tool outside the sandbox would run or obey {} ({})", inside.text(), *rule),
            "show the user what to put there, or write it with a shell command, for the user to apply");
    }
}

std::vector<std::string> FileView::hidden_below(const Path& directory) const {
    const Sandbox& sandbox = report_.sandbox;
    const Path real = real_path(*scanner_, directory);
    std::vector<std::string> names;
    const auto consider = [&](const Path& inside) {
        const auto* above = sandbox.files.mount_above(inside);
        if (above == nullptr || !above->second.shows_host()) return;
        const Path on_host = above->second.source.value_or(above->first) / inside.below(above->first);
        if (real.contains(on_host) && real != on_host) names.push_back(on_host.below(real));
    };
    for (const auto& [path, mount] : sandbox.files.rules()) {
        if (!mount.shows_host() && mount.kind != MountKind::link) consider(path);
    }
    for (const auto& [path, file] : sandbox.launch_options.generated) consider(path);
    return names;
}

bool is_hosts_own_file(const Conversation& conversation, const Path& real, Access access) {
    const Location& location = conversation.location;
    if (location.workspace.contains(real) || certain_secret_rule(real.name())) return false;
    if (lies_below_any(real, location.home, conversation.host.writable) && real.name().ends_with(".md"))
        return true;
    if (access == Access::write) return false;
    if (lies_below_any(real, location.home, conversation.host.readable)) return true;
    // Hosts keep a conversation's long outputs in a directory that is named after it. Copilot CLI does not.
    std::error_code absent;
    if (!std::filesystem::is_regular_file(to_native(real.text()), absent)) return false;
    if (conversation.host.name == HostName::copilot &&
        glob_matches_name("*copilot-tool-output-*.txt", real.name()))
        return true;
    constexpr std::size_t shortest_unique_id = 16;
    const std::string id = conversation.id.value_or("");
    for (Path at = real.parent(); id.size() >= shortest_unique_id && !at.is_root(); at.ascend()) {
        if (at.name() == id) return true;
    }
    return false;
}

}  // namespace sbxc::hook
