#pragma once

#include <optional>
#include <set>

#include "compiler/base/posix/descriptor.h"
#include "compiler/sandbox/sandbox.h"

namespace sbxc::bwrap {

// A mount namespace in which the guards are in place already, for bwrap to start in.
// bwrap reads the whole mount table again for each mount of its own, so that 2,000 masks take it seconds.
struct Premounts {
    Descriptor user_namespace;  // empty where none was needed
    Descriptor mount_namespace;
    std::set<Path> paths;

    // Nothing if there are few guards, or the host does not permit it: bwrap then makes the same mounts.
    static std::optional<Premounts> make(const Sandbox& sandbox);
    void enter() const;
};

}  // namespace sbxc::bwrap
