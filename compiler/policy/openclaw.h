#pragma once

#include "compiler/policy/entry.h"

// The policy files of OpenClaw's MXC plugin.
namespace sbxc {

bool is_openclaw_policy(const Field& root);
void apply_openclaw_policy(const Field& root, PolicyLayer layer);

}  // namespace sbxc
