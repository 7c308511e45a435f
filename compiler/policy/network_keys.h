#pragma once

#include "compiler/policy/policy.h"

#include "compiler/policy/entry.h"

namespace sbxc {

void apply_network_mode(const PolicyEntry& entry);
void apply_allowed_host(const PolicyEntry& entry);
void apply_allowed_address(const PolicyEntry& entry);
void apply_allowed_port(const PolicyEntry& entry);
void apply_published_port(const PolicyEntry& entry);
// A member of `credentials`; as --credential, NAME=HOST[,HOST...].
// The credential whose `from` file this deny pattern hides, if it is such a pattern.
std::optional<std::string> credential_hidden_by(const Policy& policy, const std::string& pattern);
void apply_credential(const PolicyEntry& entry);

}  // namespace sbxc
