#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Strings are bytes. Nothing here depends on the locale.
namespace sbxc {

struct CodePoint {
    char32_t value;
    std::size_t length;
};

// The first character, unless the text is empty or does not start with well-formed UTF-8.
std::optional<CodePoint> first_code_point(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);
bool is_utf8(std::string_view text);

// For a terminal: controls, invisible and bidirectional marks and stray bytes become visible escapes.
std::string printable(std::string_view text);

// One word for a POSIX shell, quoted only if it must be.
std::string shell_quote(std::string_view word);
std::string shell_join(std::span<const std::string> words);

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string to_hex(std::string_view bytes);
std::string_view trim(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::vector<std::string_view> split(std::string_view text, char separator);

template <typename Range>
std::string join(const Range& parts, std::string_view separator) {
    std::string result;
    std::string_view before;
    for (const auto& part : parts) {
        result.append(before).append(part);
        before = separator;
    }
    return result;
}

// The candidate that `word` is most likely a misspelling of.
std::optional<std::string_view> nearest_spelling(std::string_view word,
                                                 std::span<const std::string_view> candidates);

}  // namespace sbxc
