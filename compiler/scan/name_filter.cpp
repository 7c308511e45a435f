#include "compiler/scan/name_filter.h"

#include <algorithm>

namespace sbxc {
namespace {

constexpr std::size_t end_bytes = 4;
constexpr std::string_view glob_syntax = "*?[]\\";

// The first bytes in the low half, and the last ones, backwards, in the high half.
std::uint64_t ends_of(std::string_view name) {
    const auto byte = [name](std::size_t at) { return std::uint64_t{static_cast<unsigned char>(name[at])}; };
    std::uint64_t ends = 0;
    for (std::size_t at = 0; at < std::min(end_bytes, name.size()); ++at) {
        ends |= (byte(at) | (byte(name.size() - 1 - at) << 32U)) << (8 * at);
    }
    return ends | 0x2020202020202020U;
}

std::uint64_t mask_of(std::size_t bytes) {
    return (std::uint64_t{1} << (8 * std::min(bytes, end_bytes))) - 1;
}

// One bit for each pair of neighbours.
std::uint64_t letters_of(std::string_view text) {
    std::uint64_t letters = 0;
    for (std::size_t at = 1; at < text.size(); ++at) {
        const auto pair =
            (static_cast<unsigned>(text[at - 1]) & 31U) * 7 + (static_cast<unsigned>(text[at]) & 31U);
        letters |= std::uint64_t{1} << (pair % 64);
    }
    return letters;
}

std::uint64_t letters_of_glob(std::string_view glob) {
    std::uint64_t letters = 0;
    glob = glob.substr(0, glob.find_first_of("[\\"));
    while (!glob.empty()) {
        const auto run = glob.substr(0, glob.find_first_of("*?"));
        letters |= letters_of(run);
        glob.remove_prefix(std::min(run.size() + 1, glob.size()));
    }
    return letters;
}

}  // namespace

void NameFilter::add(std::string_view glob) {
    const auto head = std::min(glob.find_first_of(glob_syntax), glob.size());
    const auto tail = glob.size() - (glob.find_last_of(glob_syntax) + 1);
    Sign sign;
    sign.mask = mask_of(head) | (mask_of(tail) << 32U);
    sign.ends = ends_of(glob) & sign.mask;
    if (sign.mask == 0) {
        sign.letters = letters_of_glob(glob);
        unanchored_.push_back(sign.letters);
    } else {
        if (std::ranges::find(masks_, sign.mask) == masks_.end()) masks_.push_back(sign.mask);
        slots_.set(slot(sign.ends));
    }
    signs_.push_back(sign);
}

bool NameFilter::may_match(std::string_view name) const {
    if (signs_.empty()) return false;
    const auto ends = ends_of(name);
    for (const auto mask : masks_) {
        if (slots_[slot(ends & mask)]) return true;
    }
    if (unanchored_.empty()) return false;
    const auto letters = letters_of(name);
    return std::ranges::any_of(unanchored_, [letters](auto wanted) { return (letters & wanted) == wanted; });
}

std::vector<std::size_t> NameFilter::candidates(std::string_view name) const {
    std::vector<std::size_t> found;
    if (!may_match(name)) return found;
    const auto ends = ends_of(name);
    const auto letters = letters_of(name);
    for (std::size_t index = 0; index < signs_.size(); ++index) {
        const Sign& sign = signs_[index];
        if ((ends & sign.mask) == sign.ends && (letters & sign.letters) == sign.letters)
            found.push_back(index);
    }
    return found;
}

}  // namespace sbxc
