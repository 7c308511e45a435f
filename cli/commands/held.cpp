#include <algorithm>
#include <map>

#include "backends/held/places.h"
#include "backends/held/store.h"
#include "backends/os/files.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"
#include "compiler/json/json.h"
#include "compiler/report/diff/lines.h"
#include "compiler/scan/host/scanner.h"

namespace sbxc::cli {
namespace {

constexpr ErrorCode held_conflict{"held-conflict", ExitStatus::check_failed};
constexpr ErrorCode held_back{"held-back", ExitStatus::check_failed};
constexpr ErrorCode not_held{"not-held", ExitStatus::bad_input};

enum class HeldFormat { text, json };
constexpr auto names_of(HeldFormat /*tag*/) {
    return spellings("text", "json");
}

// The versions of each path, the newest last.
using HeldVersions = std::map<Path, std::vector<held::Item>>;

std::vector<Path> named_held_paths(held::Store& store, const std::vector<std::string>& names,
                                   const Location& location, Scanner& scanner) {
    std::vector<Path> wanted;
    for (const auto& name : names) {
        const auto typed = location.cwd.resolve(name, location.home);
        const Path path =
            typed ? scanner.examine(typed->parent()).target.value_or(typed->parent()) / typed->name()
                  : Path();
        const auto is_below = [&path](const held::Item& item) { return path.contains(item.path); };
        if (!typed || name.empty() || std::ranges::none_of(store.items(), is_below))
            throw Error(not_held, formatted("nothing is held at \"{}\"", name),
                        "`sbxc held` lists the paths");
        wanted.push_back(path);
    }
    return wanted;
}

HeldVersions select_held(held::Store& store, const std::vector<Path>& wanted) {
    HeldVersions versions;
    for (const auto& item : store.items()) {
        if (wanted.empty() ||
            std::ranges::any_of(wanted, [&item](const Path& path) { return path.contains(item.path); }))
            versions[item.path].push_back(item);
    }
    return versions;
}

void list_held(const HeldVersions& versions, HeldFormat format) {
    Value list = Value::array();
    std::string text;
    for (const auto& [path, items] : versions) {
        const held::Item& item = items.back();
        list.push(Value::object({{"path", path},
                                 {"reason", item.reason},
                                 {"removal", item.is_removal},
                                 {"versions", items.size()}}));
        text += formatted("{}\n    {}{}\n", printable(path.text()), printable(item.reason),
                          items.size() > 1 ? formatted(" ({} versions)", items.size()) : "");
    }
    print(format == HeldFormat::json ? pretty_json(Value::object({{"held", list}})) : text);
}

std::string describe_entry(const std::optional<held::Content>& content) {
    if (!content) return "no file";
    if (content->is_link) return "a symbolic link";
    return formatted("{} bytes{}", content->size, (content->mode & 0100U) != 0 ? ", executable" : "");
}

void show_held(const held::Store& store, const held::Item& item) {
    const auto before = held::open_entry(item.path);
    const auto after = item.is_removal ? std::nullopt : std::optional(store.content(item));
    const std::string name = printable(item.path.text());
    print(formatted("--- {0}\tnow: {1}\n+++ {0}\theld: {2}\n", name, describe_entry(before),
                    describe_entry(after)));
    const auto is_long = [](const auto& content) { return content && content->size > 4 * limits::mebibyte; };
    if (is_long(before) || is_long(after)) {
        print(formatted("Too long to compare. The held bytes are in {}\n",
                        printable(store.content_file(item).text())));
    } else {
        print(diff_lines(before ? before->text() : "", after ? after->text() : ""));
    }
}

// False if that would overwrite a file that the command has not seen.
bool apply_held(held::Store& store, const std::vector<held::Item>& items, bool force, const Path& workspace) {
    const held::Item& item = items.back();
    const bool is_in_place =
        item.is_removal ? !held::open_entry(item.path) : held::sha256_of_entry(item.path) == item.sha256;
    if (!force && !is_in_place && !held::is_based_on_host(item)) return false;
    if (!item.is_removal) {
        held::write_entry(item.path, store.content(item));
    } else if (!held::remove_entry(item.path)) {
        throw Error(errors::io, "cannot remove " + item.path.text(), "check its directory's permissions");
    }
    // As git does, once a directory is empty.
    for (Path above = item.path.parent(); item.is_removal && above != workspace &&
                                          workspace.contains(above) && !held::open_entry(above) &&
                                          held::remove_entry(above);)
        above.ascend();
    store.drop(item);
    if (items.size() > 1)
        log_line("note", formatted("an older version of {} is still held: `sbxc held drop` discards it",
                                   item.path.text()));
    return true;
}

// Takes out of `versions` what must not be applied, and returns the errors that say so.
std::vector<Error> hold_back(HeldVersions& versions, const std::vector<Path>& named, const held::Store& store,
                             const Location& location, Scanner& scanner) {
    CachedFileSystem host = scanner.look();
    held::Places places(host, location.home, location.workspace);
    std::vector<Error> problems;
    std::vector<std::string> unnamed;
    std::erase_if(versions, [&](const auto& entry) {
        const held::Item& item = entry.second.back();
        const held::Influence influence = places.influence_of(item, store);
        if (influence == held::Influence::on_sbxc) {
            problems.emplace_back(
                held_back,
                formatted("{} is never applied, since it would change sbxc's own config, state or cache",
                          item.path.text()),
                formatted("drop it; or, if you want it after `sbxc held diff`, copy it yourself from {}",
                          store.content_file(item).text()));
            return true;
        }
        // ~/.config/tool names what is in it, and ~ does not.
        const auto names_it = [&](const Path& path) {
            return path == item.path || (path.contains(item.path) && !path.contains(location.home) &&
                                         places.influence_at(path) != held::Influence::none);
        };
        if (influence == held::Influence::none || location.workspace.contains(item.path) ||
            std::ranges::any_of(named, names_it))
            return false;
        unnamed.push_back(item.path.text());
        return true;
    });
    if (!unnamed.empty()) {
        problems.emplace_back(
            held_back,
            "still held, since a tool would run or obey these files outside the workspace: " +
                join(unnamed, ", "),
            "read each with `sbxc held diff PATH`, then name it: `sbxc held apply PATH`");
    }
    return problems;
}

// A path that fails stays held and is added to `problems`. The others are still applied.
void apply_all_held(held::Store& store, const HeldVersions& versions, bool force, const Path& workspace,
                    std::vector<Error>& problems) {
    std::vector<std::string> conflicts;
    // Removals first, since a file may take the place of a directory.
    for (const bool removals : {true, false}) {
        for (const auto& [path, items] : versions) {
            try {
                if (items.back().is_removal == removals && !apply_held(store, items, force, workspace))
                    conflicts.push_back(path.text());
            } catch (const Error& failure) {
                problems.push_back(failure);
            }
        }
    }
    if (conflicts.empty()) return;
    problems.emplace_back(
        held_conflict,
        "not applied, since the command has not seen the file that is there now: " + join(conflicts, ", "),
        "compare with `sbxc held diff`, then pass --force to replace it, or drop what is held");
}

// A sandbox sees an empty store, whatever is held.
void explain_empty_store(bool changes, HeldFormat format, const Path& workspace, Scanner& scanner) {
    const bool is_inside =
        os::platform() == Platform::posix && scanner.examine(own_directory()).kind != FileKind::absent;
    if (is_inside && changes)
        throw Error(not_held, "held files are out of a sandbox's reach",
                    "run `sbxc held` outside the sandbox");
    if (format != HeldFormat::text) return;
    log_line("note", is_inside ? "held files are out of a sandbox's reach: run `sbxc held` outside"
                               : "nothing is held for " + workspace.text());
}

}  // namespace

int held_command(Flags& flags) {
    std::vector<std::string> words;
    std::optional<std::string> workspace;
    HeldFormat format = HeldFormat::text;
    bool all = false;
    bool force = false;
    flags.examples({"sbxc held", "sbxc held diff .envrc", "sbxc held apply .envrc", "sbxc held drop --all"});
    flags.add("ACTION", "", "diff, apply or drop, and then the paths; without an action, lists what is held",
              words);
    flags.add("--all", "Apply or drop all that is held for this workspace", all);
    flags.add("--force", "Apply even over a file that has changed since", force);
    flags.choice<HeldFormat>("--format", "The form of the list", format);
    flags.add("--workspace", "DIR", "The project; by default the enclosing git work tree", workspace);
    std::vector<std::string> names;
    flags.trailing(names);
    if (!flags.parse()) return 0;

    const std::string action = words.empty() ? "" : words.front();
    if (!words.empty()) names.insert(names.begin(), words.begin() + 1, words.end());
    const bool changes = action == "apply" || action == "drop";
    if (!changes && !words.empty() && action != "diff")
        throw Error(errors::usage, formatted("held cannot \"{}\"", action), "use diff, apply or drop");
    if (changes && all != names.empty())
        throw Error(errors::usage, formatted("`held {}` takes either paths or --all", action),
                    "`sbxc held` lists the paths");

    Scanner scanner(os::environment(), {});
    const Location location = locate(scanner, workspace, {});
    const Path state = user_directories(os::environment(), location.home).state;
    held::Store store(scanner.examine(state).target.value_or(state), location.workspace);
    if (store.items().empty()) explain_empty_store(changes, format, location.workspace, scanner);
    const std::vector<Path> named = named_held_paths(store, names, location, scanner);
    HeldVersions versions = select_held(store, named);
    if (action.empty()) list_held(versions, format);
    if (action == "apply") {
        std::vector<Error> problems = hold_back(versions, named, store, location, scanner);
        apply_all_held(store, versions, force, location.workspace, problems);
        int status = 0;
        for (const auto& problem : problems) {
            report(problem);
            status = std::max(status, static_cast<int>(problem.code().failure));
        }
        return status;
    }
    for (const auto& [path, items] : versions) {
        if (action == "diff") show_held(store, items.back());
        if (action == "drop")
            std::ranges::for_each(items, [&store](const held::Item& item) { store.drop(item); });
    }
    return 0;
}

}  // namespace sbxc::cli
