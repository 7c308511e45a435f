#include "compiler/base/format.h"
#include "compiler/shell/parser.h"

namespace sbxc::shell {

Word Parser::word() {
    Word result{{in_.offset()}};
    while (at_word()) {
        word_piece(result.parts);
        result.span.end = in_.offset();
    }
    return result;
}

Word Parser::required_word(std::string_view what) {
    skip_blanks();
    if (!at_word()) unexpected(what);
    return word();
}

void Parser::add_literal(Parts& parts, std::string_view text, bool quoted, std::size_t start) {
    if (parts.empty() || parts.back().kind != Part::Kind::literal || parts.back().quoted != quoted) {
        parts.push_back({Part::Kind::literal, quoted, {start}});
    }
    parts.back().text += text;
    parts.back().span.end = in_.offset();
}

void Parser::word_piece(Parts& parts) {
    const char first = in_.peek();
    const std::size_t start = in_.offset();
    const std::string opener{first, '('};
    if (is_one_of(first, "<>") && in_.accept(opener)) {
        const auto kind = first == '<' ? Part::Kind::process_input : Part::Kind::process_output;
        substitution_body(parts.emplace_back(Part{kind, false, {start}}));
    } else if (is_one_of(first, "?*+@!") && in_.accept(opener)) {
        add_literal(parts, opener, false, start);
        enclosed(parts, '(', ')', false);
        add_literal(parts, ")", false, in_.offset() - 1);
    } else {
        quoting_or_character(parts, false);
    }
}

void Parser::quoting_or_character(Parts& parts, bool quoted) {
    const char first = in_.peek();
    const std::size_t start = in_.offset();
    if (first == '\'' || in_.sees("$'")) {
        single_quoted(parts);
    } else if (first == '"' || in_.sees("$\"")) {
        double_quoted(parts);
    } else if (first == '$') {
        dollar(parts, quoted);
    } else if (first == '`') {
        backtick(parts, quoted, false);
    } else if (in_.take() == '\\' && !in_.rest().empty()) {
        const std::string_view escaped = in_.rest().substr(0, 1);
        in_.skip(1);
        add_literal(parts, escaped, true, start);
    } else {
        add_literal(parts, {&first, 1}, quoted, start);
    }
}

void Parser::single_quoted(Parts& parts) {
    const std::size_t start = in_.offset();
    const bool escapes = in_.accept("$");
    in_.take();
    const std::string_view rest = in_.rest();
    std::size_t length = 0;
    while (length < rest.size() && rest[length] != '\'') length += escapes && rest[length] == '\\' ? 2 : 1;
    if (length >= rest.size()) unclosed("single quote", start);
    in_.skip(length + 1);
    const std::string_view text = rest.substr(0, length);
    add_literal(parts, escapes ? decode_ansi_c(text) : std::string(text), true, start);
}

void Parser::double_quoted(Parts& parts) {
    const std::size_t start = in_.offset();
    in_.accept("$");
    in_.take();
    if (in_.sees("\"")) add_literal(parts, "", true, start);
    while (!in_.accept("\"")) {
        if (in_.at_end()) unclosed("double quote", start);
        expanding_piece(parts, "$`\\\"");
    }
}

// One character or substitution of double-quoted text or a here-document.
void Parser::expanding_piece(Parts& parts, std::string_view escapable) {
    char next = in_.peek();
    const std::size_t start = in_.offset();
    if (next == '$') {
        dollar(parts, true);
    } else if (next == '`') {
        backtick(parts, true, is_one_of('"', escapable));
    } else {
        if (in_.take() == '\\' && !in_.rest().empty() && is_one_of(in_.rest().front(), escapable)) {
            next = in_.rest().front();
            in_.skip(1);
        }
        add_literal(parts, {&next, 1}, true, start);
    }
}

// Up to and past the `close` that matches an `open` already taken. Braces do not nest by themselves.
void Parser::enclosed(Parts& parts, char open, char close, bool quoted) {
    const Nested nested(*this);
    const std::size_t start = in_.offset() - 1;
    for (std::size_t depth = 1;; quoting_or_character(parts, quoted)) {
        if (in_.at_end()) unclosed(formatted("`{}`", open), start);
        if (in_.peek() == open && open != '{') ++depth;
        if (in_.peek() == close && --depth == 0) break;
    }
    in_.take();
}

}  // namespace sbxc::shell
