#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace sbxc {

// An enum gets its public spellings from an overload beside it, in the order of its values:
//     constexpr auto names_of(Colour) { return spellings("red", "dark-green"); }
template <typename... Names>
constexpr auto spellings(Names... names) {
    return std::array<std::string_view, sizeof...(Names)>{names...};
}

template <typename Enum>
constexpr std::string_view name_of(Enum value) {
    return names_of(value).at(static_cast<std::size_t>(value));
}

template <typename Enum>
constexpr std::optional<Enum> from_name(std::string_view name) {
    constexpr auto names = names_of(Enum{});
    for (std::size_t index = 0; index < names.size(); ++index) {
        if (names.at(index) == name) return static_cast<Enum>(index);
    }
    return std::nullopt;
}

}  // namespace sbxc
