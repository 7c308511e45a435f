#include <cstdint>

#include "compiler/base/error.h"
#include "compiler/base/text.h"
#include "compiler/policy/load.h"

// A form feed parts the layers. Each input is read for both platforms.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    sbxc::PolicySources sources;
    for (const auto layer : sbxc::split(text, '\f'))
        sources.files.push_back({"in", "in", {}, std::string(layer)});
    sources.mcp_server = "files";
    for (const auto& place :
         {sbxc::Path::posix("/w"), *sbxc::Path::parse("C:\\w", sbxc::Platform::windows)}) {
        try {
            sbxc::load_policy(sources, {place, place.parent(), place});
        } catch (const sbxc::Error& error) {
            if (error.place().file.empty() || error.fix().empty()) throw;
        }
    }
    return 0;
}
