#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "compiler/shell/syntax.h"

namespace sbxc::evaluation {

// Where some data came from.
struct Flow {
    struct Reads {
        std::size_t first;  // in Analysis::paths
        std::size_t end;
    };
    bool downloaded = false;
    std::vector<Reads> reads{};

    void merge(const Flow& other) {
        constexpr std::size_t most = 16;  // keeps the time linear; past it, the last range grows instead
        downloaded = downloaded || other.downloaded;
        for (const Reads& more : other.reads) {
            if (reads.size() < most) {
                reads.push_back(more);
            } else {
                reads.back() = {std::min(reads.back().first, more.first),
                                std::max(reads.back().end, more.end)};
            }
        }
    }
};

// A word after expansion.
struct Argument {
    static constexpr std::size_t nowhere = std::string::npos;

    std::string text{};                // what cannot be known stands in it as ${NAME} or ${...}
    std::size_t unknown_at = nowhere;  // the first of those
    std::size_t wildcard_at = nowhere;
    shell::Span span{};
    Flow flow{};

    static Argument unknown() { return {"${...}", 0}; }

    [[nodiscard]] bool is_known() const { return unknown_at == nowhere; }
    [[nodiscard]] bool is_literal() const { return is_known() && wildcard_at == nowhere; }
    [[nodiscard]] std::string_view known_part() const { return std::string_view(text).substr(0, unknown_at); }

    // What follows the first `count` bytes.
    [[nodiscard]] Argument after(std::size_t count) const {
        const auto moved = [count](std::size_t at) { return at == nowhere ? at : at - std::min(at, count); };
        return {text.substr(count), moved(unknown_at), moved(wildcard_at), span, flow};
    }
};

}  // namespace sbxc::evaluation
