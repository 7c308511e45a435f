#include "backends/bwrap/bwrap.h"

namespace sbxc::bwrap {

ProbeResult probe(const ProbeRequest& /*request*/) {
    return {.problem = "bwrap runs only on Linux", .fix = "use --target mxc, or the Linux sbxc under WSL 2"};
}

Outcome launch(const LaunchRequest& /*request*/) {
    const auto result = probe({});
    throw Error(errors::sandbox_unavailable, result.problem, result.fix);
}

}  // namespace sbxc::bwrap
