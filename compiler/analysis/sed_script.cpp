#include "compiler/analysis/sed_script.h"

#include <algorithm>

namespace sbxc::evaluation {
namespace {

void skip_past(std::string_view& script, char delimiter) {
    std::size_t index = 0;
    while (index < script.size() && script[index] != delimiter) index += script[index] == '\\' ? 2 : 1;
    script.remove_prefix(std::min(index + 1, script.size()));
}

}  // namespace

bool sed_only_filters(std::string_view script) {
    // Addresses, flags of `s`, and the commands that take no operand.
    constexpr std::string_view harmless = "0123456789,$!~+;{} \t\n=dDgGhHlnNpPqQxzIMm";
    while (!script.empty()) {
        const char command = script.front();
        script.remove_prefix(1);
        if (command == '/') {
            skip_past(script, '/');
        } else if ((command == 's' || command == 'y') && !script.empty()) {
            const char delimiter = script.front();
            script.remove_prefix(1);
            skip_past(script, delimiter);
            skip_past(script, delimiter);
        } else if (command != 'i' && harmless.find(command) == std::string_view::npos) {
            return false;
        }
    }
    return true;
}

}  // namespace sbxc::evaluation
