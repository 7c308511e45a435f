#include "cli/hook/tool_text.h"

#include <algorithm>
#include <utility>

#include "compiler/base/error.h"
#include "compiler/base/names.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"

namespace sbxc::hook {
namespace {

// The part of the line that is a path, if it is a header. Hosts trim a line first, some of any Unicode space.
std::optional<std::string_view> path_in_header(std::string_view line) {
    const auto stars = line.find("*** ");
    const auto is_printing = [](char character) { return character > ' ' && character <= '~'; };
    if (stars == std::string_view::npos || std::ranges::any_of(line.substr(0, stars), is_printing))
        return std::nullopt;
    for (const std::string_view header :
         spellings("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")) {
        if (line.substr(stars).starts_with(header)) return line.substr(stars + header.size());
    }
    return std::nullopt;
}

// Only the glob's last component counts, which can only select more. Git takes one without a wildcard for a
// directory too, and lets a wildcard match slashes.
bool last_component_matches(std::string_view glob, std::string path) {
    glob = glob.substr(glob.rfind('/') + 1);
    if (glob.find_first_of("*?[") == std::string_view::npos)
        return !contains(glob, ".") || glob.starts_with('.') ||
               std::ranges::count(split(path, '/'), glob) > 0;
    for (std::size_t start = path.size(); start-- > 0;) {
        if (start > 0 && path[start - 1] != '/') continue;
        if (glob_matches_name(glob, std::string_view(path).substr(start))) return true;
        if (start > 0) path[start - 1] = '_';
    }
    return false;
}

// Of Starlark: names, single marks, and strings, which start with one double quote. No comments.
std::vector<std::string> starlark_tokens(std::string_view text) {
    std::vector<std::string> tokens;
    while (!(text = trim(text)).empty()) {
        std::size_t length = std::max<std::size_t>(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_"), 1);
        if (text[0] == '#') {
            length = text.find('\n');
        } else if (text[0] == '"' || text[0] == '\'') {
            tokens.emplace_back("\"");
            for (length = 1; length < text.size() && text[length] != text[0]; ++length) {
                if (text[length] == '\\' && length + 1 < text.size()) ++length;
                tokens.back() += text[length];
            }
            ++length;
        } else {
            tokens.emplace_back(text.substr(0, length));
        }
        text.remove_prefix(std::min(length, text.size()));
    }
    return tokens;
}

// `["git", ["push", "tag"]]` gives "git push" and "git tag". The tokens start after the first bracket.
std::vector<std::string> prefixes_of(std::span<const std::string> tokens) {
    constexpr std::size_t most = 1000;
    std::vector<std::string> prefixes{""};
    std::vector<std::string> longer;
    bool in_choices = false;
    for (const std::string& token : tokens) {
        if (token == "]" && !in_choices) return prefixes;
        if (token == "[" || token == "]") in_choices = token == "[";
        for (const std::string& prefix : prefixes) {
            if (token.starts_with('"') && longer.size() < most)
                longer.push_back(prefix + ' ' + token.substr(1));
        }
        if (!in_choices && !longer.empty()) prefixes = std::exchange(longer, {});
    }
    return {};
}

}  // namespace

std::vector<std::string> paths_in_patch(std::string_view patch) {
    std::vector<std::string> paths;
    for (const auto line : split(patch, '\n')) {
        if (const auto path = path_in_header(line)) paths.emplace_back(trim(*path));
    }
    if (paths.empty())
        throw Error(errors::syntax, "the patch names no file",
                    "start each part with `*** Update File: PATH`");
    return paths;
}

std::string with_paths_in_patch(std::string_view patch, const std::vector<std::string>& paths) {
    std::vector<std::string> lines;
    std::size_t next = 0;
    for (const auto line : split(patch, '\n')) {
        const auto path = path_in_header(line);
        lines.emplace_back(line.substr(0, line.size() - path.value_or("").size()));
        if (path) lines.back() += ' ' + paths.at(next++);
    }
    return join(lines, "\n");
}

std::vector<PatchedLines> lines_in_patch(std::string_view patch) {
    std::vector<PatchedLines> files;
    for (const auto line : split(patch, '\n')) {
        if (path_in_header(line)) {
            files.push_back({"", !files.empty() && contains(line, "*** Move to:")});
        } else if (!files.empty() && (line.starts_with('+') || line.starts_with(' '))) {
            files.back().text.append(line.substr(1)) += '\n';
        }
    }
    return files;
}

bool filter_may_match(std::string_view filter, std::string_view path) {
    const std::string glob = to_lower(filter);
    const std::string lower_path = to_lower(path);
    const auto open = glob.find('{');
    const auto close = glob.find('}');
    const bool has_braces = open < close && close != std::string::npos;
    const std::string before = has_braces ? glob.substr(0, open) : glob;
    const std::string after = has_braces ? glob.substr(close + 1) : "";
    const std::string choices = has_braces ? glob.substr(open + 1, close - open - 1) : "";
    // Lists, negations, classes, ranges and extended globs differ from host to host.
    if (glob.find_first_of(" \t\n!()[]\\:") != std::string::npos || contains(choices, "{") ||
        contains(choices, "..") || (before + after).find_first_of("{},") != std::string::npos)
        return true;
    return std::ranges::any_of(split(choices, ','), [&](std::string_view choice) {
        return last_component_matches(before + std::string(choice) + after, lower_path);
    });
}

std::optional<std::string> glob_that_excludes(const std::set<std::string>& paths) {
    constexpr std::size_t longest = 16'000;
    std::set<std::string> globs;
    for (const std::string& path : paths) {
        std::string glob = "**/";
        for (const char character : path) {
            const bool is_plain = (character >= '-' && character <= '9') || character == '_' ||
                                  (character >= 'a' && character <= 'z') ||
                                  (character >= 'A' && character <= 'Z');
            if (is_plain || glob.back() != '*') glob += is_plain ? character : '*';
        }
        globs.insert(glob);
    }
    const std::string exclusion = "!{" + join(globs, ",") + "}";
    return exclusion.size() <= longest ? std::optional(exclusion) : std::nullopt;
}

std::set<std::string> mentions_in(std::string_view prompt) {
    constexpr std::size_t longest_path = 4096;
    std::set<std::string> paths;
    for (auto at = prompt.find('@'); at != std::string_view::npos; at = prompt.find('@', at + 1)) {
        std::string_view word = prompt.substr(at + 1, longest_path);
        word = word.substr(0, word.find_first_of(" \t\r\n\v\f`,"));
        // It may end before a full stop, or before a space that is not ASCII.
        for (std::size_t end = 1; end <= word.size(); ++end) {
            const bool may_end = end == word.size() || static_cast<unsigned char>(word[end]) >= 0xC0U ||
                                 (word[end] == '.' && (end + 1 == word.size() || word[end + 1] == '.' ||
                                                       (word[end + 1] & 0x80) != 0));
            if (may_end) paths.emplace(word.substr(0, end));
        }
    }
    return paths;
}

bool ends_in_space(std::string_view text) {
    constexpr std::u32string_view spaces =
        U" \t\n\v\f\r\x85\u00a0\u1680\u180e\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
        U"\u2028\u2029\u202f\u205f\u3000\ufeff";
    return std::ranges::any_of(spaces, [text](char32_t space) {
        std::string bytes;
        append_utf8(bytes, space);
        return text.ends_with(bytes);
    });
}

std::vector<std::pair<Decision, std::string>> prefix_rules_in(std::string_view text) {
    const std::vector<std::string> tokens = starlark_tokens(text);
    std::vector<std::pair<Decision, std::string>> rules;
    for (auto start = std::ranges::find(tokens, "prefix_rule"); start != tokens.end();) {
        const auto end = std::find(start + 1, tokens.end(), "prefix_rule");
        const auto value_of = [&](std::string_view name) {
            const auto found = std::find(start, end, name);
            return end - found > 2 ? found + 2 : end;
        };
        const auto decision = value_of("decision");
        const auto pattern = value_of("pattern") != end ? value_of("pattern") : value_of("prefix_rule");
        if (decision != end && *decision != "\"allow" && pattern != end && *pattern == "[") {
            for (const std::string& prefix : prefixes_of({pattern + 1, end})) {
                if (!prefix.empty())
                    rules.emplace_back(*decision == "\"prompt" ? Decision::ask : Decision::block,
                                       prefix.substr(1));
            }
        }
        start = end;
    }
    return rules;
}

}  // namespace sbxc::hook
