#include <utility>

#include "compiler/shell/parser.h"

namespace sbxc::shell {
namespace {

// Takes the `2` or `{name}` of a redirection, or leaves the cursor.
std::string take_descriptor(Cursor& in) {
    Cursor ahead = in;
    std::string descriptor = ahead.take_while(is_digit);
    if (descriptor.empty() && ahead.accept("{")) {
        const std::string name = ahead.take_while(is_name_character);
        if (name_length(name) == 0 || !ahead.accept("}")) return {};
        descriptor = '{' + name + '}';
    }
    if (!is_one_of(ahead.peek(), "<>")) return {};
    in = ahead;
    return descriptor;
}

// A delimiter loses its quotes, and nothing in it is expanded.
std::string delimiter_of(const Word& word, std::string_view typed) {
    std::string delimiter;
    for (const Part& part : word.parts) {
        if (part.kind == Part::Kind::literal) {
            delimiter += part.text;
        } else {
            delimiter += typed.substr(std::min(part.span.start - word.span.start, typed.size()),
                                      part.span.end - part.span.start);
        }
    }
    return delimiter;
}

// Takes a line with its newline, and returns it without.
std::string take_line(Cursor& in, bool joins_continuations) {
    std::string line;
    const std::string_view rest = in.rest();
    std::size_t index = 0;
    for (; index < rest.size() && rest[index] != '\n'; ++index) {
        if (joins_continuations && rest[index] == '\\' && index + 1 < rest.size()) {
            if (rest[++index] == '\n') continue;
            line += '\\';
        }
        line += rest[index];
    }
    in.skip(index + 1);
    return line;
}

}  // namespace

bool Parser::at_redirection() {
    Cursor ahead = in_;
    if (ahead.sees("&>")) return true;
    take_descriptor(ahead);
    return is_one_of(ahead.take(), "<>") && ahead.peek() != '(';
}

Redirection Parser::redirection() {
    Redirection result{{in_.offset()}, take_descriptor(in_)};
    for (const std::string_view operation :
         {"<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"}) {
        if (!in_.accept(operation)) continue;
        result.operation = operation;
        break;
    }
    result.span.end = in_.offset();
    skip_blanks();
    if (!result.operation.ends_with('&') && at_redirection()) unexpected("a file's name");
    const std::string_view typed = in_.rest();
    result.target = required_word("a file's name");
    if (result.operation == "<<" || result.operation == "<<-") {
        result.here_document = std::make_shared<Word>();
        pending_.push_back({delimiter_of(result.target, typed),
                            std::ranges::any_of(result.target.parts, &Part::quoted),
                            result.operation == "<<-", result.here_document});
    }
    return result;
}

// Moves past the body and its delimiter, and returns the length of the body. As in bash, the end of the text
// will do for a delimiter, and so will one that the `)` of a substitution follows on its line.
std::size_t Parser::take_here_document(const PendingDocument& document) {
    const std::size_t available = in_.rest().size();
    while (!in_.rest().empty()) {
        const std::size_t length = available - in_.rest().size();
        while (document.strips_tabs && in_.rest().starts_with('\t')) in_.skip(1);
        const Cursor line_start = in_;
        const std::string line = take_line(in_, !document.quoted);
        if (line == document.delimiter) return length;
        if (in_substitution_ && line.starts_with(document.delimiter) &&
            line.find(')', document.delimiter.size()) != std::string::npos) {
            in_ = line_start;
            in_.skip(document.delimiter.size());
            return length;
        }
    }
    return available;
}

void Parser::read_here_documents() {
    for (const PendingDocument& document : std::exchange(pending_, {})) {
        const Cursor start = in_;
        Parser reader(start.limited(take_here_document(document)), *effort_);
        Parts& parts = document.body->parts;
        for (bool line_start = true; !reader.in_.rest().empty();) {
            const std::size_t offset = reader.in_.offset();
            const std::string_view next = reader.in_.rest().substr(0, 1);
            if (line_start && document.strips_tabs && next == "\t") {
                reader.in_.skip(1);
                continue;
            }
            line_start = next == "\n";
            if (document.quoted) {
                reader.in_.skip(1);
                reader.add_literal(parts, next, true, offset);
            } else if (!reader.in_.at_end()) {
                reader.expanding_piece(parts, "$`\\");
            }
        }
        document.body->span = {start.offset(), reader.in_.offset()};
    }
}

}  // namespace sbxc::shell
