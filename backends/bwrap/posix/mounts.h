#pragma once

#include <optional>

#include "compiler/sandbox/file_view.h"

// Mounts that sbxc makes itself, in a short-lived child that has entered the sandbox.
namespace sbxc::bwrap {

// Covers what stands at `path`, following no link: with a mask, or with `source`, by default itself.
// The working directory must be a /proc that knows this process.
[[nodiscard]] bool mount_over(const Path& path, Exposure exposure, const std::optional<Path>& source = {});

// Whether this kernel can make a tree read-only together with the mounts in it (Linux 5.12).
bool can_seal_trees();

}  // namespace sbxc::bwrap
