#pragma once

#include "compiler/base/error.h"

namespace sbxc::errors {

inline constexpr ErrorCode policy_locked{"policy-locked", Failure::refused};
inline constexpr ErrorCode policy_conflict{"policy-conflict", Failure::bad_input};

}  // namespace sbxc::errors
