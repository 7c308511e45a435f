#pragma once

#include <optional>
#include <string>

#include "compiler/model/sandbox.h"
#include "compiler/scan/host/scanner.h"

namespace sbxc::hook {

// The rule by which a tool outside the sandbox would run or obey the file at this real path, once it is
// written: as a link, a git setting or the policy may name a file that is not there yet.
std::optional<std::string> rule_once_written(const Path& file, const ScanRules& rules,
                                             const Location& location);

}  // namespace sbxc::hook
