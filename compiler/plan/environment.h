#pragma once

#include "compiler/plan/plan.h"

namespace sbxc {

// Values that tell of the caller and not of the sandbox, such as TERM and LANG, are named and read at launch,
// so that they change no digest.
void plan_environment(const PlanRequest& request, Plan& plan);

}  // namespace sbxc
