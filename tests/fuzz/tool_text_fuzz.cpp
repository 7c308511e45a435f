#include <cstdint>
#include <stdexcept>

#include "cli/hook/tool_text.h"
#include "compiler/base/error.h"
#include "compiler/scan/sensitive/instructions.h"

// A patch names exactly the paths that were put into it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    sbxc::hook::filter_may_match(text, "server.key");
    sbxc::hook::glob_that_excludes({text});
    sbxc::hook::mentions_in(text);
    sbxc::hook::prefix_rules_in(text);
    sbxc::hook::ends_in_space(text);
    sbxc::imports_in(text);
    sbxc::imports_in(text, false);
    try {
        const std::vector<std::string> judged(sbxc::hook::paths_in_patch(text).size(), "/judged");
        if (sbxc::hook::paths_in_patch(sbxc::hook::with_paths_in_patch(text, judged)) != judged)
            throw std::logic_error("a path outlived its replacement");
        if (sbxc::hook::lines_in_patch(text).size() != judged.size())
            throw std::logic_error("a path has no lines");
    } catch (const sbxc::Error&) {
        return 0;
    }
    return 0;
}
