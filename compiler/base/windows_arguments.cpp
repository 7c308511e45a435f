#include "compiler/base/windows_arguments.h"

#include <algorithm>

namespace sbxc {
namespace {

constexpr std::string_view argument_gaps = " \t";

// More than the splitting needs: MSYS programs expand unquoted wildcards, and cmd.exe has its operators.
bool needs_windows_quotes(std::string_view word) {
    return word.empty() || word.find_first_of(" \t\n\r\v\"'*?[{~()&|<>^;,") != std::string_view::npos;
}

// Backslashes are special only before a quote.
std::string quote_windows_argument(std::string_view word) {
    std::string quoted = "\"";
    std::size_t backslashes = 0;
    for (const char character : word) {
        if (character == '"') quoted.append(backslashes + 1, '\\');
        backslashes = character == '\\' ? backslashes + 1 : 0;
        quoted += character;
    }
    return quoted.append(backslashes, '\\') + '"';
}

std::string take_windows_program(std::string_view& line) {
    const bool quoted = line.starts_with('"');
    if (quoted) line.remove_prefix(1);
    std::string program(line.substr(0, line.find_first_of(quoted ? "\"" : argument_gaps)));
    line.remove_prefix(std::min(program.size() + 1, line.size()));
    return program;
}

std::string take_windows_argument(std::string_view& line) {
    std::string word;
    bool quoted = false;
    while (!line.empty() && (quoted || argument_gaps.find(line[0]) == std::string_view::npos)) {
        const auto backslashes = std::min(line.find_first_not_of('\\'), line.size());
        if (!line.substr(backslashes).starts_with('"')) {
            const auto plain = std::max<std::size_t>(backslashes, 1);
            word += line.substr(0, plain);
            line.remove_prefix(plain);
            continue;
        }
        word.append(backslashes / 2, '\\');
        line.remove_prefix(backslashes + 1);
        if (backslashes % 2 == 1) {
            word += '"';
            continue;
        }
        if (quoted && line.starts_with('"')) {
            word += '"';
            line.remove_prefix(1);
        }
        quoted = !quoted;
    }
    return word;
}

}  // namespace

std::string join_windows_arguments(std::span<const std::string> argv) {
    if (argv.empty()) return {};
    std::string line = needs_windows_quotes(argv[0]) ? '"' + argv[0] + '"' : argv[0];
    for (const auto& word : argv.subspan(1)) {
        line.append(" ").append(needs_windows_quotes(word) ? quote_windows_argument(word) : word);
    }
    return line;
}

std::vector<std::string> split_windows_arguments(std::string_view line) {
    if (line.empty()) return {};
    std::vector<std::string> argv{take_windows_program(line)};
    while (line.find_first_not_of(argument_gaps) != std::string_view::npos) {
        line.remove_prefix(line.find_first_not_of(argument_gaps));
        argv.push_back(take_windows_argument(line));
    }
    return argv;
}

}  // namespace sbxc
