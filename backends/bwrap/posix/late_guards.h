#pragma once

#include <set>

#include "backends/bwrap/posix/interior.h"
#include "compiler/sandbox/sandbox.h"

// bwrap reads the whole mount table again for each mount that it makes, so that 2,000 masks take it seconds.
// sbxc makes the guards instead, once bwrap is done and while the command is held back.
namespace sbxc::bwrap {

// Those that come out the same when they are made last. None if so few would save no time.
std::set<Path> choose_late_guards(const Sandbox& sandbox);

// False if the host does not permit it. bwrap must then make them, in a new sandbox.
[[nodiscard]] bool mount_late_guards(const Interior& interior, const FileView& files,
                                     const std::set<Path>& guards);

}  // namespace sbxc::bwrap
