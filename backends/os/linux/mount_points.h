#pragma once

#include <sys/stat.h>

#include "compiler/base/error.h"
#include "compiler/base/linux/descriptor.h"
#include "compiler/model/mount_table.h"

// Creates mount points. No link is followed, and what exists is left as it is.
namespace sbxc::os {

// Creates the directory and its parents, and opens it.
Descriptor made_directory(const Path& path, mode_t mode = S_IRWXU);
void make_mount_point(const Path& path, bool is_directory, mode_t parents_mode = S_IRWXU);

// A missing source counts as a directory, since a launch creates a missing writable source as a directory.
bool mounts_a_directory(const Path& path, const Mount& rule);

// The error for a path that could not be opened without following links.
Error unusable_path(const Path& path, int error_number);

}  // namespace sbxc::os
