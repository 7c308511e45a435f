#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

namespace sbxc {

// Says which of many globs a name may match, at a cost that hardly grows with their number.
// It goes by a few bytes at either end of a glob, or else by the letters in it, and ignores ASCII case.
class NameFilter {
public:
    // Globs are numbered as they are added.
    void add(std::string_view glob);

    [[nodiscard]] bool may_match(std::string_view name) const;
    [[nodiscard]] std::vector<std::size_t> candidates(std::string_view name) const;

private:
    // A name passes if its ends, under the mask, are these, and it has all these letters.
    struct Sign {
        std::uint64_t mask = 0;
        std::uint64_t ends = 0;
        std::uint64_t letters = 0;
    };
    static constexpr int slot_bits = 13;
    static std::size_t slot(std::uint64_t ends) { return (ends * 0x9e3779b97f4a7c15U) >> (64 - slot_bits); }

    std::vector<Sign> signs_;
    std::vector<std::uint64_t> masks_;       // the few that occur
    std::vector<std::uint64_t> unanchored_;  // the letters of globs with wildcards at both ends
    std::bitset<std::size_t{1} << slot_bits> slots_;
};

}  // namespace sbxc
