#pragma once

#include "compiler/base/error.h"

namespace sbxc::errors {

inline constexpr ErrorCode scan_stale{"scan-stale", Failure::bad_input};
inline constexpr ErrorCode path_missing{"path-missing", Failure::bad_input};
inline constexpr ErrorCode bad_grant{"bad-grant", Failure::bad_input};
inline constexpr ErrorCode cwd_hidden{"cwd-hidden", Failure::bad_input};

}  // namespace sbxc::errors
