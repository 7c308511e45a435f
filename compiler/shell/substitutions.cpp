#include <utility>

#include "compiler/shell/parser.h"

namespace sbxc::shell {
namespace {

bool is_special_parameter(char c) {
    return is_one_of(c, "@*#?-$!");
}

// The index of the quote that closes the one at `index`, or one past the text.
std::size_t closing_quote(std::string_view text, std::size_t index) {
    const char quote = text[index];
    for (++index; index < text.size() && text[index] != quote; ++index) {
        if (text[index] == '\\' && quote != '\'') ++index;
    }
    return index;
}

}  // namespace

void Parser::dollar(Parts& parts, bool quoted) {
    Part part{Part::Kind::parameter, quoted, {in_.offset()}};
    in_.take();
    if (at_arithmetic()) {
        part.kind = Part::Kind::arithmetic;
        arithmetic(part.parts);
    } else if (in_.accept("[")) {
        part.kind = Part::Kind::arithmetic;
        enclosed(part.parts, '[', ']', false);
    } else if (in_.accept("(")) {
        part.kind = Part::Kind::command;
        substitution_body(part);
    } else if (in_.accept("{")) {
        braced_parameter(part);
    } else if (is_digit(in_.peek()) || is_special_parameter(in_.peek())) {
        part.text = in_.take();
    } else if (is_name_character(in_.peek())) {
        part.text = in_.take_while(is_name_character);
    } else {
        add_literal(parts, "$", quoted, part.span.start);
        return;
    }
    part.span.end = in_.offset();
    parts.push_back(std::move(part));
}

void Parser::braced_parameter(Part& part) {
    part.text = in_.take_while(is_name_character);
    if (part.text.empty() && in_.peek() != '$' && is_special_parameter(in_.peek())) part.text = in_.take();
    for (const std::string_view operation : {":-", ":=", ":?", ":+", "-", "=", "?", "+"}) {
        if (!in_.accept(operation)) continue;
        part.operation = operation;
        break;
    }
    if (in_.rest().find('}') == std::string_view::npos) unclosed("`${`", part.span.start);
    enclosed(part.parts, '{', '}', part.quoted);
}

// `((` opens arithmetic only if one `))` closes it; else it opens two subshells.
// Deciding that by a scan, and not by trying both, keeps nested ones from taking exponential time.
bool Parser::at_arithmetic() {
    Cursor ahead = in_;
    if (!ahead.accept("((")) return false;
    const std::string_view text = ahead.rest();
    std::size_t index = 0;
    for (std::size_t depth = 1; index < text.size() && depth > 0; ++index) {
        const char c = text[index];
        if (c == '\\') ++index;
        if (c == '(') ++depth;
        if (c == ')') --depth;
        if (is_one_of(c, "'\"`")) index = closing_quote(text, index);
    }
    look_ahead(index);
    ahead.skip(index);
    return ahead.peek() == ')';
}

void Parser::arithmetic(Parts& parts) {
    in_.accept("((");
    enclosed(parts, '(', ')', false);
    if (!in_.accept(")")) unexpected("`))`");
}

void Parser::substitution_body(Part& part) {
    const Nested nested(*this);
    // A newline in here does not start the here-documents of the line outside.
    auto outer = std::exchange(pending_, {});
    const bool was_inside = std::exchange(in_substitution_, true);
    part.body = std::make_shared<const Command>(list());
    if (in_.at_end()) unclosed("substitution", part.span.start);
    expect(")");
    part.span.end = in_.offset();
    in_substitution_ = was_inside;
    outer.insert(outer.end(), pending_.begin(), pending_.end());
    pending_ = std::move(outer);
}

void Parser::backtick(Parts& parts, bool quoted, bool in_double_quotes) {
    const Nested nested(*this);
    const std::size_t start = in_.offset();
    in_.take();
    std::string text;
    std::vector<std::size_t> origins;
    while (in_.peek() != '`') {
        if (in_.at_end()) unclosed("backtick", start);
        origins.push_back(in_.offset());
        text += in_.take();
        if (text.back() != '\\' || in_.rest().empty()) continue;
        const char next = in_.rest().front();
        if (is_one_of(next, "$`\\") || (in_double_quotes && next == '"')) {
            text.back() = next;
            in_.skip(1);
        }
    }
    origins.push_back(in_.offset());
    in_.take();
    Part& part = parts.emplace_back(Part{Part::Kind::backtick, quoted, {start, in_.offset()}});
    part.body = std::make_shared<const Command>(Parser(Cursor(text, origins), *effort_).script());
}

}  // namespace sbxc::shell
