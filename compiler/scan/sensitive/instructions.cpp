#include "compiler/scan/sensitive/instructions.h"

#include <algorithm>
#include <array>
#include <deque>

#include "compiler/base/text.h"
#include "compiler/glob/pattern_set.h"
#include "compiler/scan/sensitive/secret_names.h"

namespace sbxc {
namespace {

struct InstructionPlace {
    std::string_view parent;  // empty for any directory
    std::string_view name;
};
constexpr auto known_instruction_places =
    std::to_array<InstructionPlace>({{"", "AGENTS.md"},
                                     {"", "AGENTS.override.md"},
                                     {"", "CLAUDE.md"},
                                     {"", "CLAUDE.local.md"},
                                     {"", "GEMINI.md"},
                                     {"", "QWEN.md"},
                                     {"", "CONTEXT.md"},
                                     {"", ".cursorrules"},
                                     {".claude", "CLAUDE.md"},
                                     {".claude", "rules"},
                                     {".github", "copilot-instructions.md"},
                                     {".github", "instructions"}});

constexpr std::size_t max_import_bytes = 4096;
constexpr std::size_t max_imports = 10'000;
constexpr std::size_t max_followed_imports = 20'000;  // from one instruction file
constexpr int max_import_depth = 16;                  // hosts stop at 5
// From this many imports on, a listing of the directory costs fewer system calls than a look at each.
constexpr std::size_t imports_worth_a_listing = 6;

// The file system may ignore case.
bool is_spelled(std::string_view name, std::string_view wanted) {
    return name.size() == wanted.size() && (name.front() | ' ') == (wanted.front() | ' ') &&
           to_lower(name) == to_lower(wanted);
}

bool is_picture(const Path& path) {
    const std::string name = to_lower(path.name());
    return std::ranges::any_of(spellings(".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"),
                               [&name](std::string_view ending) { return name.ends_with(ending); });
}

// Markdown can start a new piece of text after nearly anything, but not in `"@types/node"` or `lib/@x`.
bool may_start_import(std::string_view before, bool is_markdown) {
    if (before.empty()) return true;
    if (!is_markdown) return contains(" \t\r\n", before.substr(before.size() - 1));
    return (before.back() != '"' && before.back() != '/') ||
           before.substr(0, before.size() - 1).ends_with('\\');
}

void add_imports(std::string_view text, bool is_markdown, std::set<std::string>& paths) {
    for (auto at = text.find('@'); at != std::string_view::npos && paths.size() <= max_imports;
         at = text.find('@', at + 1)) {
        if (!may_start_import(text.substr(0, at), is_markdown)) continue;
        const std::string_view rest = text.substr(at + 1, max_import_bytes);
        std::string word;
        for (std::size_t index = 0; index < rest.size() && !contains(" \t\r\n", rest.substr(index, 1));
             ++index) {
            if (rest.substr(index).starts_with("\\ ")) ++index;
            const bool may_end = contains("#*[]<>()`,\\\v\f", rest.substr(index, 1)) ||
                                 static_cast<unsigned char>(rest[index]) >= 0xC0U;
            if (may_end) paths.insert(word);
            word += rest[index];
        }
        paths.insert(word);
        for (; !word.empty() && contains("._~:;!?'\"", word.substr(word.size() - 1)); paths.insert(word))
            word.pop_back();
    }
}

std::string without_html_comments(std::string_view text) {
    std::string rest;
    for (auto start = text.find("<!--"); start != std::string_view::npos; start = text.find("<!--")) {
        const auto end = text.find("-->", start + 4);
        if (end == std::string_view::npos) break;
        rest += text.substr(0, start);
        text.remove_prefix(end + 3);
    }
    return rest.append(text);
}

}  // namespace

std::vector<Path> instruction_places(const Path& directory) {
    std::vector<Path> places;
    places.reserve(known_instruction_places.size());
    for (const auto& [parent, name] : known_instruction_places) places.push_back(directory / parent / name);
    return places;
}

void add_instruction_places(const Path& directory, const DirectoryEntry& entry, std::vector<Path>& places) {
    // Every entry of a scan comes here, and each of the names ends in "d" or "s".
    constexpr auto may_be_place = [](std::string_view name) {
        return (name.back() | ' ') == 'd' || (name.back() | ' ') == 's';
    };
    static_assert(std::ranges::all_of(known_instruction_places, may_be_place, &InstructionPlace::name));
    if (entry.kind != EntryKind::link && (entry.name.empty() || !may_be_place(entry.name))) return;
    for (const auto& [parent, name] : known_instruction_places) {
        if (is_spelled(entry.name, name) && (parent.empty() || is_spelled(directory.name(), parent)))
            places.push_back(directory / name);
        if (entry.kind == EntryKind::link && is_spelled(entry.name, parent))
            places.push_back(directory / parent / name);
    }
}

Path instructed_directory(const Path& place) {
    const Path directory = place.parent();
    const auto is_parent = [&](const InstructionPlace& each) { return directory.name() == each.parent; };
    return std::ranges::any_of(known_instruction_places, is_parent) ? directory.parent() : directory;
}

std::optional<std::set<std::string>> imports_in(std::string_view text, bool is_markdown) {
    std::set<std::string> paths;
    add_imports(text, is_markdown, paths);
    // A host may take the comments out first, which joins what stands around them.
    if (contains(text, "<!--")) add_imports(without_html_comments(text), is_markdown, paths);
    if (paths.size() > max_imports) return std::nullopt;
    paths.erase("");
    return paths;
}

bool is_kept_from(const Sandbox& sandbox, const Path& workspace, const Resolved& target) {
    const Path& real = target.real;
    if (target.kind == FileKind::device) return real.text() != "/dev/null";  // such as /proc/self/environ
    if (target.kind == FileKind::file) {
        return sandbox.launch_options.generated.contains(real) ||
               (sandbox.files.host_path(real) != real && !sandbox.files.can_write_host(real));
    }
    const ScanRules& rules = sandbox.launch_options.scan_rules;
    return !target.exists() &&
           (matching_pattern(rules.deny, real, false) ||
            (certain_secret_rule(workspace.contains(real) ? real.below(workspace) : slashed(real)) &&
             !matching_pattern(rules.reveal, real, false)));
}

std::optional<std::string> text_on_disk(CachedFileSystem& host, const Resolved& target) {
    if (target.kind != FileKind::file) return "";
    std::string text = host.read_start(target.real, max_instruction_bytes).value_or("");
    return text.size() > max_instruction_bytes ? std::nullopt : std::optional(std::move(text));
}

std::string InstructionLeak::describe_target() const {
    return target.text() +
           (is_unchecked ? ", which is too large to check for @imports" : ", which a command cannot read");
}

std::vector<InstructionLeak> InstructionReader::leaks_from(const Path& place) {
    std::vector<InstructionLeak> leaks;
    std::set<Path> entered;
    for (std::deque<Path> pending{place}; !pending.empty(); pending.pop_front()) {
        Visit visit = visit_to(pending.front(), {}, 0);
        if (visit.target.kind != FileKind::directory) {
            if (visit.path == place || visit.path.name().ends_with(".md")) follow(std::move(visit), leaks);
        } else if (!place.name().ends_with(".md") && entered.insert(visit.target.real).second) {
            for (const auto& child : host_.children(visit.target.real))
                pending.push_back(visit.path / child.first.name());
        }
    }
    return leaks;
}

void InstructionReader::follow(Visit start, std::vector<InstructionLeak>& leaks) {
    const Path file = start.path;
    std::set<Path> seen{file};
    for (std::deque<Visit> pending{std::move(start)}; !pending.empty(); pending.pop_front()) {
        const Visit& visit = pending.front();
        const Path& real = visit.target.real;
        if (is_secret_(visit.target)) {
            leaks.push_back({file, real, visit.way});
            continue;
        }
        if (visit.depth == max_import_depth) continue;
        const auto& imports = imports_of(visit);
        if (!imports || (!imports->empty() && seen.size() > max_followed_imports)) {
            leaks.push_back({file, real, visit.way, true});
            continue;
        }
        for (const std::string& name : *imports) {
            for (const Path& directory : {visit.path.parent(), real.parent()}) {
                const auto path = directory.resolve(name, home_);
                if (!path || !seen.insert(*path).second) continue;
                auto way = visit.way;
                way.push_back({real, name});
                const bool is_absent = imports->size() >= imports_worth_a_listing &&
                                       visit.target.links.empty() && is_surely_absent(directory, *path);
                pending.push_back(is_absent ? Visit{*path, {*path}, std::move(way), visit.depth + 1}
                                            : visit_to(*path, std::move(way), visit.depth + 1));
            }
        }
    }
}

const std::optional<std::set<std::string>>& InstructionReader::imports_of(const Visit& visit) {
    const bool is_markdown = !is_picture(visit.path) || !is_picture(visit.target.real);
    const auto [entry, is_new] = imports_.try_emplace({visit.target.real, is_markdown});
    if (const auto text = is_new ? text_of_(visit.target) : std::nullopt)
        entry->second = imports_in(*text, is_markdown);
    return entry->second;
}

InstructionReader::Visit InstructionReader::visit_to(const Path& path, std::vector<InstructionLeak::Step> way,
                                                     int depth) {
    Resolved target = workspace_.contains(path) ? host_.resolve(workspace_, path.below(workspace_))
                                                : host_.resolve(path, path.text());
    for (const auto& link : target.links) way.push_back({link.first});
    return {path, std::move(target), std::move(way), depth};
}

// Most words after an @ name no file. A listing answers only for names that no file system spells otherwise.
bool InstructionReader::is_surely_absent(const Path& directory, const Path& path) {
    if (path.platform() != Platform::posix || !directory.contains(path)) return false;
    const std::string below = to_lower(path.below(directory));
    const std::string first = below.substr(0, below.find('/'));
    if (first.empty() || std::ranges::any_of(first, [](char byte) { return (byte & 0x80) != 0; }))
        return false;
    const auto [entry, is_new] = listed_.try_emplace(directory);
    if (is_new) {
        for (const auto& child : host_.children(directory))
            entry->second.insert(to_lower(child.first.name()));
    }
    return !entry->second.empty() && !entry->second.contains(first);
}

}  // namespace sbxc
