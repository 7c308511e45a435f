#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/policy/policy.h"

namespace sbxc {

struct PolicyFile {
    std::string source;        // as errors name it
    std::string label;         // as origins name it
    std::optional<Path> path;  // on the sandbox's host, if it lies there
    std::string bytes;         // YAML, JSON, or one of OpenClaw's
};

// A flag that sets a policy key.
struct PolicyFlag {
    std::string_view name;        // "--read"
    std::string_view value_name;  // "PATH"; empty for a switch
    std::string_view help;
};
std::span<const PolicyFlag> policy_flags();

struct PolicyFlagValue {
    std::string name;
    std::string value;
};

struct PolicySources {
    std::vector<PolicyFile> files;  // in order, the user's first
    std::vector<PolicyFlagValue> flags;
    std::optional<std::string> mcp_server;  // whose own section applies as well
    // A layer before all others, so that the user can override it and no lock refuses it.
    std::vector<PolicyFlagValue> defaults{};
};

// What relative paths start from.
struct Anchors {
    Path workspace;
    Path home;
    Path cwd;
};

// Pure: the caller reads the files.
Policy load_policy(const PolicySources& sources, const Anchors& anchors);

}  // namespace sbxc
