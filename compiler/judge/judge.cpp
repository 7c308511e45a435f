#include "compiler/judge/judge.h"

namespace sbxc {

void request_named_paths(const Analysis& /*analysis*/, const Policy& /*policy*/, ScanRequest& /*request*/) {}

Setting<GitLevel> git_level(const Analysis& /*analysis*/, const Policy& policy) {
    return {policy.git.value.value_or(GitLevel::readonly), policy.git.origin};
}

Verdict judge(const Analysis& /*analysis*/, const Situation& situation) {
    const Policy& policy = situation.policy;
    Verdict verdict;
    const auto unset = policy.hosts.empty() ? NetworkMode::none : NetworkMode::hosts;
    verdict.network = {policy.network.value.value_or(unset), policy.network.origin};
    return verdict;
}

}  // namespace sbxc
