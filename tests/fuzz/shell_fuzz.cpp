#include <cstdint>

#include "compiler/shell/parse.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string text(data, data + size);
    try {
        sbxc::shell::parse(text);
    } catch (const sbxc::shell::ParseFailure& failure) {
        sbxc::shell::place_in(text, failure.offset);
    }
    return 0;
}
