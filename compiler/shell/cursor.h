#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace sbxc::shell {

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}
constexpr bool is_name_character(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_one_of(char c, std::string_view set) {
    return std::ranges::find(set, c) != set.end();
}
constexpr bool is_metacharacter(char c) {
    return is_one_of(c, " \t\n;&|()<>");
}

// A position in shell text. Except through rest() and skip(), a line continuation is never seen.
// It is cheap to copy, which is how the parser looks ahead.
class Cursor {
public:
    // `origins` gives each byte's offset, and the end's, where the text is an unescaped copy of the real one.
    explicit Cursor(std::string_view text, std::span<const std::size_t> origins = {})
        : text_(text), origins_(origins) {}

    bool at_end() {
        while (index_ + 1 < text_.size() && text_[index_] == '\\' && text_[index_ + 1] == '\n') index_ += 2;
        return index_ >= text_.size();
    }
    // At the end these give a newline, which ends a word as the end does.
    char peek() { return at_end() ? '\n' : text_[index_]; }
    char take() { return at_end() ? '\n' : text_[index_++]; }

    bool accept(std::string_view wanted) {
        Cursor ahead = *this;
        for (const char c : wanted) {
            if (ahead.at_end() || ahead.take() != c) return false;
        }
        *this = ahead;
        return true;
    }
    [[nodiscard]] bool sees(std::string_view wanted) const { return Cursor(*this).accept(wanted); }

    template <typename Predicate>
    std::string take_while(const Predicate& wanted) {
        std::string taken;
        while (!at_end() && wanted(peek())) taken += take();
        return taken;
    }

    [[nodiscard]] std::string_view rest() const { return text_.substr(index_); }
    void skip(std::size_t bytes) { index_ = std::min(index_ + bytes, text_.size()); }
    // A cursor over the next bytes alone.
    [[nodiscard]] Cursor limited(std::size_t bytes) const {
        Cursor part = *this;
        part.text_ = text_.substr(0, index_ + bytes);
        return part;
    }

    [[nodiscard]] std::size_t offset() const { return origins_.empty() ? index_ : origins_[index_]; }

private:
    std::string_view text_;
    std::span<const std::size_t> origins_;
    std::size_t index_ = 0;
};

}  // namespace sbxc::shell
