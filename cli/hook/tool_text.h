#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compiler/model/decision.h"

// The small languages in the hosts' tool inputs and rule files. Pure.
namespace sbxc::hook {

// The files that a patch in the format of apply_patch adds, updates, moves to or deletes. Throws if it has
// none.
std::vector<std::string> paths_in_patch(std::string_view patch);
// The same patch, with these in their places.
std::string with_paths_in_patch(std::string_view patch, const std::vector<std::string>& paths);
// For each of those paths, the lines that the patch leaves there.
struct PatchedLines {
    std::string text;
    bool is_moved = false;  // the file of the path before comes here
};
std::vector<PatchedLines> lines_in_patch(std::string_view patch);

// False only if no host would select the file at this relative path by this filter, such as "*.{c,h}". Empty
// selects all.
bool filter_may_match(std::string_view filter, std::string_view path);
// For ripgrep's --glob: leaves out these relative paths, wherever it starts. Nothing if that would be too
// long.
std::optional<std::string> glob_that_excludes(const std::set<std::string>& paths);

// All that opencode may take for the path in a mention such as `@src/main.c`.
std::set<std::string> mentions_in(std::string_view prompt);

// Whether the trim() of JavaScript or Rust would take something from the end of this text.
bool ends_in_space(std::string_view text);

// The commands that each `prefix_rule(...)` of a .rules file of Codex forbids or asks about. Only a pattern
// that is written out is understood, and of each up to 1,000 combinations.
std::vector<std::pair<Decision, std::string>> prefix_rules_in(std::string_view text);

}  // namespace sbxc::hook
