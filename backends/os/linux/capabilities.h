#pragma once

#include "compiler/base/error.h"

namespace sbxc::os {

// Linux maps user 0 into a user namespace only for a process that had CAP_SETFCAP when it made the namespace.
bool is_root_without_setfcap();
Error missing_setfcap();

}  // namespace sbxc::os
