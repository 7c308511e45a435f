#include "backends/mxc/mxc.h"

namespace sbxc::mxc {

Outcome launch(const Value& /*config*/, const LaunchRequest& /*request*/) {
    const auto result = probe({});
    throw Error(errors::launch_failed, result.problem, result.fix);
}

ProbeResult probe(const ProbeRequest& /*request*/) {
    return {.problem = "this build cannot start lxc-exec", .fix = "use --target bwrap"};
}

}  // namespace sbxc::mxc
