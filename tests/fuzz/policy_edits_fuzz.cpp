// Any project's files give a starter policy that loads, and any policy takes a learned line or is refused.
#include <cstdint>

#include "cli/inspect/starter_policy.h"
#include "cli/learn/policy_editor.h"
#include "compiler/base/error.h"
#include "compiler/policy/load.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace sbxc;
    std::string text(data, data + size);
    try {
        learn::add_to_policy(text, {{"filesystem", "read"}, "~/a b: #c", true, "cc"}, "in");
        learn::add_to_policy(text, {{"tasks", "test", "git"}, "full", false}, "in");
    } catch (const Error& error) {
        if (error.fix().empty()) throw;
    }

    PolicySources sources;
    try {
        sources.files.push_back(
            {"in", "in", {}, starter_policy([&text](std::string_view /*name*/) { return text; })});
    } catch (const Error&) {
        return 0;
    }
    const Path project = Path::posix("/home/dev/app");
    load_policy(sources, {project, project.parent(), project});
    return 0;
}
