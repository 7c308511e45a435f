#include "cli/command.h"

#include <algorithm>

#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::cli {

void Flags::add(std::string_view names, std::string_view help, bool& value) {
    toggle(names, help, [&value] { value = true; });
}

void Flags::add(std::string_view names, std::string_view value_name, std::string_view help,
                std::optional<std::string>& value) {
    once(names, value_name, help, [&value](const std::string& text) { value = text; });
}

void Flags::add(std::string_view names, std::string_view value_name, std::string_view help,
                std::vector<std::string>& values) {
    repeated(names, value_name, help, [&values](const std::string& text) { values.push_back(text); });
}

void Flags::choose(std::string_view names, std::span<const std::string_view> choices, std::string_view help,
                   std::function<void(std::size_t)> take) {
    once(names, join(choices, "|"), help,
         [flag = std::string(names), choices, take = std::move(take)](const std::string& text) {
             const auto found = std::ranges::find(choices, text);
             if (found == choices.end()) {
                 throw Error(errors::usage, formatted("\"{}\" is not a choice here", text),
                             "use one of: " + join(choices, ", "), {.field = flag});
             }
             take(static_cast<std::size_t>(found - choices.begin()));
         });
}

}  // namespace sbxc::cli
