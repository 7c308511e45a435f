#include "compiler/base/format.h"
#include "compiler/shell/parser.h"

namespace sbxc::shell {

void Parser::skip_blanks() {
    while (in_.peek() == ' ' || in_.peek() == '\t') in_.take();
    if (in_.peek() == '#') in_.skip(std::min(in_.rest().find('\n'), in_.rest().size()));
}

void Parser::skip_newlines() {
    for (skip_blanks(); in_.accept("\n"); skip_blanks()) read_here_documents();
}

// The characters up to the next metacharacter: enough of them to tell a keyword or an operator of [[ ]].
std::string Parser::next_token() {
    constexpr std::size_t longest = 15;
    skip_blanks();
    std::string token;
    for (Cursor ahead = in_; token.size() < longest && !is_metacharacter(ahead.peek());)
        token += ahead.take();
    return token;
}

bool Parser::accept_keyword(std::string_view keyword) {
    return next_token() == keyword && in_.accept(keyword);
}

void Parser::expect_keyword(std::string_view keyword) {
    if (!accept_keyword(keyword)) unexpected(formatted("`{}`", keyword));
}

void Parser::expect(std::string_view punctuation) {
    skip_blanks();
    if (!in_.accept(punctuation)) unexpected(formatted("`{}`", punctuation));
}

bool Parser::at_word() {
    return !is_metacharacter(in_.peek()) || in_.sees("<(") || in_.sees(">(");
}

void Parser::look_ahead(std::size_t bytes) {
    if (bytes > effort_->lookahead) {
        throw ParseFailure(ParseFailure::Cause::limit, "the command has too many ambiguous parts",
                           in_.offset());
    }
    effort_->lookahead -= bytes;
}

void Parser::unexpected(std::string_view expected) {
    std::string found = next_token();
    if (in_.at_end()) {
        found = "the end of the text";
    } else if (in_.peek() == '\n') {
        found = "the end of the line";
    } else {
        if (found.empty()) found = in_.peek();
        std::ranges::replace(found, '\0', '?');
        found = '`' + found + '`';
    }
    throw ParseFailure(ParseFailure::Cause::syntax, formatted("expected {}, but found {}", expected, found),
                       in_.offset());
}

void Parser::unclosed(std::string_view what, std::size_t offset) {
    throw ParseFailure(ParseFailure::Cause::syntax, formatted("this {} is never closed", what), offset);
}

}  // namespace sbxc::shell
