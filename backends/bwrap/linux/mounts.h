#pragma once

#include <map>
#include <optional>

#include "compiler/base/linux/descriptor.h"
#include "compiler/model/mount_table.h"

// Mounts that sbxc makes itself, in a short-lived child that has entered the sandbox.
namespace sbxc::bwrap {

// Mounts over `path`, following no link: a mask, or `source`, or by default `path` itself. The working
// directory must be a /proc that lists this process.
[[nodiscard]] bool mount_over(const Path& path, MountKind kind, const std::optional<Path>& source = {});

// `mode` is in octal, as in "0755".
[[nodiscard]] bool mount_tmpfs(const Path& path, std::string_view mode);
// Makes what bwrap's --dev makes, on an existing /dev. `nodes` has a copy_tree() of each minimal device.
[[nodiscard]] bool mount_minimal_dev(const std::map<Path, Descriptor>& nodes);

// Whether the kernel has mount_setattr (Linux 5.12), which copy_tree() and seal_root() need.
bool has_mount_setattr();

// A detached copy of the mounts at and below `source`, from open_tree(). No link is followed.
Descriptor copy_tree(const Path& source, MountKind kind);
// Nothing can be mounted over a file of bwrap's --ro-bind-data, which has no name. If that stands at `path`,
// this gives it the bytes of `file`.
[[nodiscard]] bool rewrite_nameless_file(const Path& path, const Descriptor& file);
[[nodiscard]] bool attach_tree(const Descriptor& tree, const Path& path);
// Makes the entries of this /proc read-only, but for those of processes.
[[nodiscard]] bool seal_global_entries(const Path& proc);
// Makes "/" read-only, but not the mounts in it.
[[nodiscard]] bool seal_root();

}  // namespace sbxc::bwrap
