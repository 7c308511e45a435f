#pragma once

#include <string>
#include <vector>

#include "compiler/analysis/argument.h"

namespace sbxc::evaluation {

// How the shell goes on to treat a byte.
enum class Mark : char {
    plain,  // typed without quotes: braces, tilde and wildcards act
    quoted,
    value,  // of an unquoted variable: split, and wildcards act
    wild,   // of a variable that stands for whatever a glob matches
    unknown,
    boundary,  // between two words of "$@"
};

// A word whose substitutions are made, before brace expansion and splitting.
struct MarkedText {
    std::string text{};
    std::vector<Mark> marks{};

    void append(std::string_view more, Mark mark) {
        text += more;
        marks.resize(text.size(), mark);
    }
    void append(const MarkedText& other, std::size_t first, std::size_t end);
    [[nodiscard]] bool is_plain(std::size_t index, char character) const {
        return index < text.size() && text[index] == character && marks[index] == Mark::plain;
    }
};

// One unknown word if there would be too many, or if `budget`, in bytes, runs out.
std::vector<MarkedText> expand_braces(MarkedText word, std::size_t& budget);

std::vector<Argument> split_fields(const MarkedText& word);
// Without splitting or wildcards, as in an assignment.
Argument as_one_field(const MarkedText& word);

}  // namespace sbxc::evaluation
