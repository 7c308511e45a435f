#include "backends/mxc/variables.h"

#include "backends/mxc/errors.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/base/windows_path.h"

namespace sbxc::mxc {

void set_variable(Environment& environment, const std::string& name, std::string value, Platform platform) {
    if (platform == Platform::windows) {
        const auto folded = fold_windows_case(name);
        std::erase_if(environment,
                      [&](const auto& entry) { return fold_windows_case(entry.first) == folded; });
    }
    environment[name] = std::move(value);
}

Environment read_variables(const Field& process, Platform platform) {
    Environment environment;
    for (const auto& item : process.items_of("env")) {
        const auto& text = item.text();
        if (const auto equals = text.find('='); equals != std::string::npos) {
            set_variable(environment, text.substr(0, equals), text.substr(equals + 1), platform);
        }
    }
    return environment;
}

Value write_variables(const Environment& environment, Platform platform) {
    std::map<std::string, std::string> ordered;  // Windows wants the names sorted without case
    for (const auto& [name, value] : environment) {
        if (name.empty() || contains(name, "=")) {
            throw Error(errors::mxc_unsupported, formatted("\"{}\" is no name for a variable", name),
                        "use a name without =");
        }
        ordered.emplace(platform == Platform::windows ? fold_windows_case(name) : name,
                        checked_text(name + '=' + value, "the variable " + name));
    }
    return Value::array_of(ordered, [](const auto& entry) { return Value(entry.second); });
}

bool is_shell_name(std::string_view name) {
    const auto upper = to_upper(name);
    return !upper.empty() && (upper[0] < '0' || upper[0] > '9') &&
           upper.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string::npos;
}

std::string checked_text(std::string text, std::string_view what) {
    if (is_utf8(text)) return text;
    throw Error(errors::mxc_unsupported, formatted("{} is not UTF-8, and MXC takes nothing else", what),
                "change it, or use --target bwrap");
}

}  // namespace sbxc::mxc
