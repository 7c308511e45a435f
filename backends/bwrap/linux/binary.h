#pragma once

#include "backends/os/executor.h"

namespace sbxc::bwrap {

// The host's bwrap. Distributions backport options, so its version says little.
struct BwrapBinary {
    Path path;
    bool binds_descriptors = false;  // --bind-fd
    bool sizes_tmpfs = false;        // --size
};

// Throws if bwrap is missing or too old. A record in the `state` directory saves running `bwrap --help`.
BwrapBinary find_program(const os::ExecutorSearch& search, const std::optional<Path>& state = {});

// If the program is setuid to another user, the error that says so. It explains any failure of that program.
std::optional<Error> setuid_problem(const Path& program);

}  // namespace sbxc::bwrap
