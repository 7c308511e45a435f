#pragma once

#include "compiler/base/error.h"
#include "compiler/sandbox/sandbox.h"

namespace sbxc::bwrap {

// bwrap creates a missing mount point, also in the host's files, and older versions follow links on the way.
// This drops the guards whose file is gone, refuses links, and makes what a lasting home or temp lacks.
void prepare_mount_points(Sandbox& sandbox);

// The error for a path that could not be opened without following links.
Error unusable_path(const Path& path, int error_number);

}  // namespace sbxc::bwrap
