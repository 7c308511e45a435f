#include "cli/hook/instructions.h"

#include <algorithm>

#include "backends/denials/refusals.h"
#include "backends/os/files.h"
#include "cli/hook/errors.h"
#include "cli/hook/tool_text.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/scan/sensitive/instructions.h"

namespace sbxc::hook {
namespace {

std::set<Path> directories_above(const Path& path, const Path& workspace, Scanner& scanner) {
    std::set<Path> directories;
    for (Path at : std::set{path, real_path(scanner, path)}) {
        for (; workspace.contains(at) && !at.is_root(); at.ascend()) directories.insert(at);
    }
    return directories;
}

// The host has loaded those at the top as it started, and there people import notes from their home.
bool may_be_the_users_own(const Resolved& target, const Location& location, const FileView& view) {
    if (location.workspace.contains(target.real) || target.real.text().starts_with("/proc/") ||
        target.kind != FileKind::file)
        return false;
    denials::Refusals refusals(os::environment(), location.home, location.workspace, view.scan_rules());
    return !refusals.secret_rule(target.real);
}

std::string with_all_replaced(std::string_view text, std::string_view old, std::string_view added) {
    std::string result;
    for (auto at = text.find(old); at != std::string_view::npos; at = text.find(old)) {
        result.append(text.substr(0, at)).append(added);
        text.remove_prefix(at + old.size());
        if (result.size() > max_instruction_bytes) break;
    }
    return result.append(text);
}

// All the hosts' spellings of a member count, since a host ignores those of the others.
std::vector<std::string> texts_in(const Value& input, std::span<const std::string_view> keys) {
    std::vector<std::string> texts;
    for (const auto key : keys) {
        if (const Value* found = input.find(key))
            texts.push_back(with_all_replaced(found->text(), "\r\n", "\n"));
    }
    return texts;
}

// A text with all the imports that the file may have after a tool's edit. A replacement can join an import
// from parts, and hosts match an old text loosely if it is not there exactly: then nothing is known.
std::optional<std::string> text_once_edited(const std::string& before, const Value& edit) {
    const auto whole = texts_in(edit, spellings("content", "file_text", "new_source"));
    const auto olds = texts_in(edit, spellings("old_string", "oldString", "old_str"));
    const std::string added = join(texts_in(edit, spellings("new_string", "newString", "new_str")), "\n");
    if (olds.empty() || (olds.size() == 1 && olds[0].empty()))
        return formatted("{}\n{}\n{}", before, join(whole, "\n"), added);
    const std::string text = with_all_replaced(before, "\r\n", "\n");
    // JavaScript's replace() expands these.
    const bool expands = edit.find("newString") != nullptr &&
                         (contains(added, "$&") || contains(added, "$`") || contains(added, "$'"));
    const bool has_one_new = texts_in(edit, spellings("new_string", "newString", "new_str")).size() <= 1;
    if (olds.size() > 1 || !has_one_new || expands || !contains(text, olds[0])) {
        if (contains(text, "@") || contains(added, "@")) return std::nullopt;
        return join(whole, "\n");
    }
    std::string after = with_all_replaced(text, olds[0], added);
    // With a deleted text, Claude Code also deletes the end of its line.
    if (added.empty() && contains(text, olds[0] + '\n'))
        after += '\n' + with_all_replaced(text, olds[0] + '\n', "");
    return whole.empty() ? after : after + '\n' + join(whole, "\n");
}

std::optional<std::string> text_once_written(std::optional<std::string> text, const Value& input) {
    if (const Value* edits = input.find("edits")) {
        for (const Value& edit : edits->items()) text = text ? text_once_edited(*text, edit) : std::nullopt;
    }
    return text ? text_once_edited(*text, input) : std::nullopt;
}

// By real path. Nothing for a text that is not known.
using WrittenTexts = std::map<Path, std::optional<std::string>>;

WrittenTexts written_texts(CachedFileSystem& host, const ToolCall& call, const std::vector<Path>& paths,
                           std::string_view patch) {
    const std::vector<PatchedLines> patched = lines_in_patch(patch);
    WrittenTexts written;
    std::optional<std::string> previous;
    for (std::size_t index = 0; index < paths.size(); ++index) {
        const Resolved target = host.resolve(paths[index]);
        auto& text = written.try_emplace(target.real, text_on_disk(host, target)).first->second;
        if (patch.empty()) {
            text = text_once_written(text, call.input);
            continue;
        }
        if (patched.at(index).is_moved) text = previous;
        if (text) *text += '\n' + patched.at(index).text;
        previous = text;
    }
    return written;
}

// The instruction files that the written files would be, and all that the trees have now.
std::set<Path> places_once_written(Scanner& scanner, const Location& location, const FileView& view,
                                   const std::vector<Path>& paths) {
    scanner.find_sensitive(view.scan_rules(), location.home, location.workspace);
    std::set<Path> places(scanner.instructions().begin(), scanner.instructions().end());
    for (const Path& path : paths) {
        for (const Path& file : {path, real_path(scanner, path)}) {
            std::vector<Path> found;
            for (Path at = file; !at.is_root() && found.empty(); at.ascend())
                add_instruction_places(at.parent(), {at.name(), EntryKind::file}, found);
            const auto holds_it = [&](const Path& place) { return real_path(scanner, place).contains(file); };
            if (!found.empty() || std::ranges::any_of(scanner.instructions(), holds_it)) places.insert(file);
        }
    }
    return places;
}

}  // namespace

void check_instruction_files(const Conversation& conversation, const FileView& view, Scanner& scanner,
                             const ToolCall& call, const Path& path) {
    if (conversation.host.name == HostName::codex) return;  // it loads them only as it starts
    const Location& location = conversation.location;
    const auto start = location.cwd.resolve(call.project.value_or("."));
    CachedFileSystem host = scanner.look();
    bool is_at_top = false;
    const auto is_secret = [&](const Resolved& target) {
        return target.exists() && is_kept_from(view.sandbox(), location.workspace, target) &&
               !(is_at_top && may_be_the_users_own(target, location, view));
    };
    InstructionReader reader(host, location.workspace, location.home, is_secret,
                             [&host](const Resolved& target) { return text_on_disk(host, target); });
    for (const Path& directory : directories_above(path, location.workspace, scanner)) {
        is_at_top = directory == location.workspace || (start && directory.contains(*start));
        for (const Path& place : instruction_places(directory)) {
            const auto leaks = reader.leaks_from(place);
            if (leaks.empty()) continue;
            throw Error(errors::file_access,
                        formatted("through {}, the host would also show {}", leaks[0].file.text(),
                                  leaks[0].describe_target()),
                        "take that link or @import out, or use a shell command");
        }
    }
}

void check_written_instructions(const Conversation& conversation, const FileView& view, Scanner& scanner,
                                const ToolCall& call, const std::vector<Path>& paths,
                                std::string_view patch) {
    const Location& location = conversation.location;
    CachedFileSystem host = scanner.look();
    const WrittenTexts written = written_texts(host, call, paths, patch);
    // Most writes add no import, and need no search.
    const auto adds_import = [&host](const WrittenTexts::value_type& file) {
        const auto before = imports_in(text_on_disk(host, host.resolve(file.first)).value_or(""));
        const auto after = file.second ? imports_in(*file.second) : std::nullopt;
        return !before || !after || !std::ranges::includes(*before, *after);
    };
    if (std::ranges::none_of(written, adds_import)) return;

    const auto is_secret = [&](const Resolved& target) {
        return is_kept_from(view.sandbox(), location.workspace, target);
    };
    InstructionReader before(host, location.workspace, location.home, is_secret,
                             [&host](const Resolved& target) { return text_on_disk(host, target); });
    InstructionReader after(host, location.workspace, location.home, is_secret, [&](const Resolved& target) {
        const auto found = written.find(target.real);
        return found != written.end() ? found->second : text_on_disk(host, target);
    });
    std::set<Path> known_at_top;
    for (const Path& place : instruction_places(location.workspace)) {
        for (const auto& leak : before.leaks_from(place)) known_at_top.insert(leak.target);
    }
    for (const Path& place : places_once_written(scanner, location, view, paths)) {
        std::set<Path> known = known_at_top;
        for (const auto& leak : before.leaks_from(place)) known.insert(leak.target);
        for (const auto& leak : after.leaks_from(place)) {
            if (known.contains(leak.target)) continue;
            if (const auto found = written.find(leak.target);
                leak.is_unchecked && found != written.end() && !found->second) {
                throw Error(errors::file_access,
                            formatted("the hook cannot tell what {} would import after this change",
                                      leak.target.text()),
                            "give the old text exactly as the file has it, or write the whole file");
            }
            throw Error(errors::file_access,
                        formatted("after this change, the host would load through {} also {}",
                                  leak.file.text(), leak.describe_target()),
                        "leave that @import out, or write it with a shell command, for the user to apply");
        }
    }
}

}  // namespace sbxc::hook
