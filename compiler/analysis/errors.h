#pragma once

#include <array>

#include "compiler/base/error.h"

namespace sbxc::errors {

// The codes of findings. A block is an Error with its finding's code.
inline constexpr std::array finding_codes{
    ErrorCode{"analysis-limit", Failure::refused},
    ErrorCode{"unbalanced-shell", Failure::refused},
    ErrorCode{"outside-project", Failure::refused},
    ErrorCode{"escaping-symlink", Failure::refused},
    ErrorCode{"credential-access", Failure::refused},
    ErrorCode{"environment-injection", Failure::refused},
    ErrorCode{"privilege-escalation", Failure::refused},
    ErrorCode{"persistence", Failure::refused},
    ErrorCode{"remote-script-execution", Failure::refused},
    ErrorCode{"external-read-exfiltration", Failure::refused},
    ErrorCode{"destructive-git", Failure::refused},
    ErrorCode{"broad-deletion", Failure::refused},
    ErrorCode{"unsafe-npm-install", Failure::refused},
    ErrorCode{"unsafe-npm-pack", Failure::refused},
    ErrorCode{"unknown-path-access", Failure::refused},
    ErrorCode{"suspicious-execution", Failure::refused},
    ErrorCode{"shell-complexity", Failure::refused},
    ErrorCode{"mutation", Failure::refused},
    ErrorCode{"unrecognized-command", Failure::refused},
    ErrorCode{"network-access", Failure::refused},
    ErrorCode{"git-access", Failure::refused},
    ErrorCode{"protected-path", Failure::refused},
    ErrorCode{"destructive-command", Failure::refused},
    ErrorCode{"command-rule", Failure::refused},
    ErrorCode{"review-required", Failure::refused},
    ErrorCode{"self-download", Failure::refused},
    ErrorCode{"policy-locked", Failure::refused},
    ErrorCode{"blocked-analysis", Failure::refused},
};

// The last one stands for a code of another analyser's that is not among them.
constexpr ErrorCode finding_code(std::string_view name) {
    for (const ErrorCode& code : finding_codes) {
        if (code.name == name) return code;
    }
    return finding_codes.back();
}

}  // namespace sbxc::errors
