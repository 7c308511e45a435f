#pragma once

#include "compiler/policy/entry.h"

namespace sbxc {

// An item of `environment.pass`; as --env, also NAME=VALUE.
void apply_passed_variable(const PolicyEntry& entry);
// A member of `environment.set`.
void apply_set_variable(const PolicyEntry& entry);

}  // namespace sbxc
