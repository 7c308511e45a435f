#include "compiler/scan/sensitive/copies.h"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "compiler/base/names.h"

namespace sbxc {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_originals = 16;

bool is_ascii_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

bool is_mark_separator(char letter) {
    return letter == '.' || letter == '-' || letter == '_' || letter == ' ';
}

std::string_view without_separators(std::string_view text) {
    while (!text.empty() && is_mark_separator(text.back())) text.remove_suffix(1);
    return text;
}

// `word` is in lower case, and counts only after a separator.
bool ends_with_word(std::string_view text, std::string_view word) {
    if (text.size() <= word.size() || (text.back() | ' ') != word.back()) return false;
    const auto start = text.size() - word.size();
    return is_mark_separator(text[start - 1]) &&
           std::ranges::equal(text.substr(start), word, {}, [](char letter) { return letter | ' '; });
}

// Each of these returns the text without one mark at its end, or else the text.

std::string_view without_word(std::string_view text) {
    static constexpr auto words =
        spellings("dpkg-old", "kate-swp", "sync-conflict", "bak", "bk", "bkp", "backup", "old", "orig",
                  "original", "save", "saved", "rpmsave", "autosave", "copy", "kopie", "copie", "copia",
                  "tmp", "new", "prev", "previous", "disabled", "rej", "swp", "swo", "swn");
    // Every name of a scan comes here, so a table says which of the words end in its last letter.
    static constexpr auto by_last_letter = [] {
        std::array<std::uint32_t, 32> table{};
        for (std::size_t at = 0; at < words.size(); ++at) table.at(words.at(at).back() & 31) |= 1U << at;
        return table;
    }();
    static_assert(words.size() <= 32);
    for (auto left = text.empty() ? 0 : by_last_letter.at(text.back() & 31); left != 0; left &= left - 1) {
        const auto word = words.at(std::countr_zero(left));
        if (ends_with_word(text, word)) return without_separators(text.substr(0, text.size() - word.size()));
    }
    return text;
}

// A date, a number after a space or a word such as "bak", or what git mergetool adds.
std::string_view without_number(std::string_view text) {
    // Most names with a number, such as "chapter12", have no separator at all.
    if (std::ranges::none_of(text, is_mark_separator)) return text;
    const auto in_date = [](char letter) {
        return is_ascii_digit(letter) || letter == '-' || letter == '_' || letter == '.' || letter == ':' ||
               letter == 'T';
    };
    const auto start =
        static_cast<std::size_t>(text.rend() - std::find_if_not(text.rbegin(), text.rend(), in_date));
    const auto rest = text.substr(0, start);
    const auto number = text.substr(start);
    if (rest.ends_with(' ') || without_word(rest) != rest) return without_separators(rest);
    for (const auto side : spellings("_LOCAL", "_REMOTE", "_BASE")) {
        if (rest.ends_with(side)) return rest.substr(0, rest.size() - side.size());
    }
    constexpr std::ptrdiff_t date_digits = 6;
    if (std::ssize(number) <= date_digits) return text;
    const auto date = number.substr(std::min(number.find_first_of("-_."), number.size()));
    return std::ranges::count_if(date, is_ascii_digit) >= date_digits
               ? text.substr(0, text.size() - date.size())
               : text;
}

std::string_view without_mark(std::string_view text) {
    if (text.empty()) return text;
    if (is_ascii_digit(text.back())) return without_number(text);
    if (text.back() == ')') return without_separators(text.substr(0, text.rfind('(')));
    return without_word(text);
}

// What only the end of a whole name can be.
std::string_view without_suffix(std::string_view name) {
    if (name.back() >= 'a' && name.back() <= 'z') return without_word(name);
    const auto drop = [name](std::size_t count) { return name.substr(0, name.size() - count); };
    if (name.ends_with(".un~"sv)) return drop(4);
    if (name.ends_with('~')) return name.substr(0, std::min(name.rfind(".~"), name.size() - 1));
    if (name.ends_with("___jb_old___"sv) || name.ends_with("___jb_tmp___"sv)) return drop(12);
    // As wget counts. "token.1" is a manual page.
    const bool counted = name.size() > 2 && is_ascii_digit(name.back()) && name[name.size() - 2] == '.';
    return counted && drop(2).find('.') != std::string_view::npos ? drop(2) : without_mark(name);
}

// Vim and Kate hide their files, whether or not the original's name starts with a dot.
bool is_swap_file(std::string_view name) {
    const auto ends = [name](std::string_view end) { return name.ends_with(end); };
    return name.starts_with('.') && std::ranges::any_of(spellings("swp", ".swo", ".swn", ".un~"), ends);
}

// Gives each original as the two parts that are left around the mark.
template <typename Take>
void for_each_original(std::string_view name, const Take& take) {
    constexpr std::string_view none;
    if (name.size() < 3) return;
    if (name.front() == '#' && name.back() == '#') take(name.substr(1, name.size() - 2), none);
    if (name.front() == '.' && name[1] == '#') take(name.substr(2), none);
    if (name.front() == 'C' && name.starts_with("Copy of "sv)) take(name.substr(8), none);
    if (const auto rest = without_suffix(name); rest.size() != name.size() && !rest.empty()) {
        take(rest, none);
        if (is_swap_file(name)) take(rest.substr(1), none);
    }
    const auto dot = name.rfind('.');
    if (dot == std::string_view::npos) return;
    if (const auto stem = without_mark(name.substr(0, dot)); stem.size() != dot) take(stem, name.substr(dot));
}

}  // namespace

std::vector<std::string> name_and_originals(std::string_view name) {
    std::vector<std::string> names{std::string(name)};
    for (std::size_t next = 0; next < names.size() && names.size() < max_originals; ++next) {
        const std::string copy = names[next];
        for_each_original(copy, [&names](std::string_view start, std::string_view end) {
            std::string original = std::string(start).append(end);
            if (std::ranges::count(names, original) == 0) names.push_back(std::move(original));
        });
    }
    return names;
}

bool may_be_copy(std::string_view name) {
    bool found = false;
    for_each_original(name, [&found](std::string_view, std::string_view) { found = true; });
    return found;
}

}  // namespace sbxc
