#pragma once

#include <span>
#include <string_view>

#include "compiler/policy/entry.h"
#include "compiler/policy/load.h"

namespace sbxc {

// A key that files and flags can set. A layer applies its keys in the order of policy_keys().
struct PolicyKey {
    enum class Shape { one, list, mapping };

    std::string_view section;  // empty at the top level
    std::string_view name;
    Shape shape;
    void (*apply)(const PolicyEntry&);  // to the value, or to each item or member
    PolicyFlag flag{};
};

std::span<const PolicyKey> policy_keys();

// For every item or member of a key's value.
void apply_policy_key(const PolicyKey& key, const Field& value, PolicyLayer& layer);
const PolicyKey& policy_key(std::string_view name);

}  // namespace sbxc
