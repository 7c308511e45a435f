#pragma once

#include "compiler/policy/entry.h"
#include "compiler/policy/load.h"

namespace sbxc {

// Merges one file into the policy, with the section of the named MCP server.
void apply_policy_file(const PolicyFile& file, const std::optional<std::string>& mcp_server, Policy& policy,
                       const PathBase& base);

}  // namespace sbxc
