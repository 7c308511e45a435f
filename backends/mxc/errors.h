#pragma once

#include "compiler/base/error.h"

namespace sbxc::errors {

inline constexpr ErrorCode mxc_unsupported{"mxc-unsupported", Failure::refused};
inline constexpr ErrorCode mxc_unenforced{"mxc-unenforced", Failure::answer_is_no};

}  // namespace sbxc::errors
