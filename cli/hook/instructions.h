#pragma once

#include "cli/hook/file_view.h"

namespace sbxc::hook {

// With the result of a file tool, a host gives the model the instruction files, such as AGENTS.md, of the
// directories above `path`, and the files that these import with an @. Throws if a command could not read
// one.
void check_instruction_files(const Conversation& conversation, const FileView& view, Scanner& scanner,
                             const ToolCall& call, const Path& path);

// Throws if the tool, by writing these files, would lead an instruction file to something that a command
// cannot read. The host would load that at its next start, before any hook. `patch` is empty for other tools.
void check_written_instructions(const Conversation& conversation, const FileView& view, Scanner& scanner,
                                const ToolCall& call, const std::vector<Path>& paths, std::string_view patch);

}  // namespace sbxc::hook
