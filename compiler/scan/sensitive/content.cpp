#include "compiler/scan/sensitive/content.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "compiler/base/text.h"

namespace sbxc {
namespace {

using namespace std::string_view_literals;

constexpr auto past_end = std::string_view::npos;

bool is_letter_or_digit(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9');
}

bool is_name_letter(char letter) {
    return is_letter_or_digit(letter) || letter == '_' || letter == '-' || letter == '.';
}

template <std::size_t count>
bool begins_with_any(std::string_view text, const std::array<std::string_view, count>& starts) {
    return std::ranges::any_of(starts, [text](auto start) { return text.starts_with(start); });
}

template <std::size_t count>
bool ends_with_any(std::string_view text, const std::array<std::string_view, count>& ends) {
    return std::ranges::any_of(ends, [text](auto end) { return text.ends_with(end); });
}

template <std::size_t count>
bool is_among(std::string_view text, const std::array<std::string_view, count>& words) {
    return std::ranges::find(words, text) != words.end();
}

// What follows the header of the DER sequence that the bytes start with; nothing if they do not.
std::string_view der_body(std::string_view bytes) {
    if (bytes.size() < 16 || bytes[0] != '\x30') return {};
    const auto length = static_cast<unsigned char>(bytes[1]);
    return length > 0x83 ? std::string_view() : bytes.substr(length < 0x80 ? 2 : length - 0x80 + 2);
}

bool is_harmless_format(std::string_view bytes) {
    constexpr auto magic =
        spellings("PK\3\4", "\177ELF", "\x89PNG", "GIF8", "\xff\xd8\xff", "\xca\xfe\xba\xbe");
    const bool certificate = contains(der_body(bytes).substr(0, 8), "\xa0\x03\x02\x01");
    return certificate || begins_with_any(bytes, magic);
}

bool is_der_private_key(std::string_view bytes) {
    const auto body = der_body(bytes);
    return body.starts_with("\2\1\0"sv) || body.starts_with("\2\1\1") || body.starts_with("\2\1\3");
}

bool holds_private_key(std::string_view text) {
    constexpr auto marks =
        spellings("PRIVATE KEY---", "PRIVATE KEY ---", "PRIVATE KEY BLOCK---", "PuTTY-User-Key-File",
                  "AGE-SECRET-KEY-", "BEGIN OpenVPN Static key", "SSH PRIVATE KEY FILE");
    if (contains(text, "\"kty\"") && (contains(text, "\"d\"") || contains(text, "\"k\""))) return true;
    return std::ranges::any_of(marks, [text](auto mark) { return contains(text, mark); });
}

// Of an Authorization header.
std::string_view without_scheme(std::string_view value) {
    for (const auto scheme : spellings("Bearer ", "Basic ", "Token ", "token ")) {
        if (value.starts_with(scheme)) return value.substr(scheme.size());
    }
    return value;
}

// A reference, a blank to fill in, or a switch.
bool is_placeholder(std::string_view value) {
    value = without_scheme(value);
    constexpr auto starts = spellings("${", "$(", "{", "[", "<", "%(", "env:", "op://", "ENC[");
    constexpr auto words =
        spellings("", "true", "false", "null", "none", "yes", "no", "on", "off", "0", "1", "~");
    const bool variable =
        value.starts_with('$') && value.find_first_not_of("$ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == past_end;
    return variable || begins_with_any(value, starts) || is_among(to_lower(value), words);
}

// The name that ends before the `=` or `:` at this index.
std::string_view name_before(std::string_view text, std::size_t end) {
    while (end > 0 && contains(" \t\"'", text.substr(end - 1, 1))) --end;
    std::size_t start = end;
    while (start > 0 && is_name_letter(text[start - 1])) --start;
    return text.substr(start, end - start);
}

std::string_view value_after(std::string_view text, std::size_t separator) {
    auto rest = text.substr(separator + 1, 256);
    if (rest.starts_with('>')) rest.remove_prefix(1);  // "=>"
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    // JSON may put the value on the next line.
    if (separator > 0 && text[separator - 1] == '"') rest = trim(rest);
    if (rest.starts_with('"') || rest.starts_with('\'')) return rest.substr(1, rest.find(rest[0], 1) - 1);
    return trim(rest.substr(0, rest.find_first_of("\r\n,}")));
}

template <typename Predicate>
bool any_assignment(std::string_view text, const Predicate& predicate) {
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] != '=' && text[at] != ':') continue;
        const auto name = name_before(text, at);
        if (name.empty()) continue;
        const auto value = value_after(text, at);
        if (predicate(name, value) && !is_placeholder(value)) return true;
    }
    return false;
}

// Files of translations are called auth.json too, and say "password": "Enter your password".
bool is_label_of(std::string_view name, std::string_view value) {
    const auto is_prose = [](char letter) { return !is_letter_or_digit(letter) || letter > '9'; };
    const std::string words = ' ' + to_lower(value);
    const bool says_it =
        words.ends_with(" password") || words.ends_with(" password?") || words.ends_with(" token");
    return says_it && std::ranges::all_of(value, is_prose) &&
           (contains(value, " ") || value != to_lower(name));
}

// As .netrc, Maven, NuGet and Composer write it.
bool holds_marked_password(std::string_view text) {
    for (const auto mark : spellings("<password>", "<passphrase>", "ClearTextPassword\" value=")) {
        for (auto at = text.find(mark); at != past_end; at = text.find(mark, at + 1)) {
            if (!is_placeholder(value_after(text, at + mark.size() - 1))) return true;
        }
    }
    for (const auto mark : spellings("-oauth\":", "-token\":", "\"bearer\":")) {
        const auto at = text.find(mark);
        const auto map = at == past_end ? std::string_view() : trim(text.substr(at + mark.size()));
        if (map.starts_with('{') && contains(map.substr(0, map.find('}')), ":")) return true;
    }
    return contains(text, "machine ") && contains(text, "password ");
}

bool holds_known_token(std::string_view text) {
    constexpr auto prefixes = spellings(
        "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb-", "xoxp-", "sk-", "sk_live_", "npm_",
        "pypi-AgE", "hf_", "AKIA", "AIza", "Bearer ", "xapp-", "rk_live_", "gsk_", "xai-", "pplx-", "tvly-",
        "figd_", "ntn_", "lin_api_", "glsa_", "sntrys_", "hvs.", "ATATT3", "eyJhbGciOi");
    for (const auto prefix : prefixes) {
        for (auto at = text.find(prefix); at != past_end; at = text.find(prefix, at + 1)) {
            if (at > 0 && is_name_letter(text[at - 1])) continue;
            const auto body = text.substr(at + prefix.size(), 16);
            const bool random = body.find_first_of("0123456789") != past_end && to_lower(body) != body;
            if (body.size() == 16 && random && !contains(body, "EXAMPLE") &&
                std::ranges::all_of(body, is_name_letter))
                return true;
        }
    }
    return false;
}

struct UserInfo {
    std::size_t start;
    std::string_view text;  // without its '@'
    bool web;
};

std::vector<UserInfo> user_infos(std::string_view text) {
    std::vector<UserInfo> found;
    for (auto at = text.find("://"); at != past_end; at = text.find("://", at + 1)) {
        const auto start = at + 3;
        const auto authority = text.substr(start, text.find_first_of("/ \t\r\n\"", start) - start);
        const auto end = authority.rfind('@');
        if (end == past_end) continue;
        const bool web = ends_with_any(to_lower(name_before(text, at)), spellings("http", "https"));
        found.push_back({start, authority.substr(0, end), web});
    }
    return found;
}

bool is_credential(const UserInfo& info) {
    const auto colon = info.text.find(':');
    const auto user = info.text.substr(0, colon);
    if (info.web && user.size() >= 16 && !is_placeholder(user)) return true;  // a token as the user
    return colon != past_end && !is_placeholder(info.text.substr(colon + 1));
}

// What a shell or a JSON string would take for the value: a command line goes on after it.
std::string_view first_word(std::string_view value) {
    value = without_scheme(value);
    value.remove_prefix(std::min(value.find_first_not_of("\\\"'"), value.size()));
    return value.substr(0, value.find_first_of(" \t\r\n\\\"'&;)]"));
}

// As generated, and unlike a name, a path or an expression.
bool is_random(std::string_view word) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    int changes = 0;
    for (std::size_t at = 1; at < word.size(); ++at) {
        if (!is_name_letter(word[at]) && !contains("+/=~", word.substr(at, 1))) return false;
        const bool joined = is_letter_or_digit(word[at - 1]) && is_letter_or_digit(word[at]);
        if (joined && is_digit(word[at - 1]) != is_digit(word[at])) ++changes;
    }
    return word.size() >= 16 && changes >= 4 && !is_placeholder(word) && !contains(word, "EXAMPLE");
}

// Not a reference, a path, the name of a variable, a pattern or a blank to fill in.
bool is_literal(std::string_view word) {
    constexpr auto starts = spellings("$", "%", "/", "./", "../", "~/", "-", "*", "your", "xxx", "...");
    const bool variable = word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == past_end;
    return word.size() >= 6 && !variable && !is_placeholder(word) &&
           !begins_with_any(to_lower(word), starts) && !contains(word, "://");
}

// A UUID names a feed, unless the component before it says otherwise.
bool is_token_in_path(std::string_view component, std::string_view before) {
    const bool uuid = component.size() == 36 && std::ranges::count(component, '-') == 4;
    if (uuid) return before == "auth" || before == "t" || before == "token";
    const auto class_of = [](char letter) { return (letter >= 'A' ? 1 : 0) + (letter >= 'a' ? 1 : 0); };
    std::size_t changes = 0;
    for (std::size_t at = 1; at < component.size(); ++at) {
        if (is_letter_or_digit(component[at - 1]) && is_letter_or_digit(component[at]) &&
            class_of(component[at - 1]) != class_of(component[at]))
            ++changes;
    }
    return is_random(component) || holds_known_token(component) ||
           (component.size() >= 16 && changes * 5 >= component.size() * 2);
}

std::string letters_of(std::string_view name) {
    std::string letters = to_lower(name);
    std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
    return letters;
}

// Wider than suggests_secret: "db_password_prod", but not "secret_id".
bool mentions_secret(std::string_view name) {
    constexpr auto words = spellings("token", "secret", "password", "apikey", "accesskey");
    constexpr auto about =
        spellings("id", "ids", "arn", "name", "path", "file", "version", "hash", "sha", "ref");
    const std::string letters = letters_of(name);
    const auto has = [&letters](std::string_view word) { return contains(letters, word); };
    return suggests_secret(name) || name.ends_with("_PAT") ||
           (std::ranges::any_of(words, has) && !ends_with_any(letters, about));
}

// Narrower than suggests_secret: not "sortKey" or "oauth".
bool names_secret(std::string_view name) {
    constexpr auto endings = spellings("token", "secret", "password", "passwd", "passphrase", "apikey",
                                       "accesskey", "secretkey", "authorization");
    return ends_with_any(letters_of(name), endings);
}

// A flag's value may be the next word of a command line, or the next item of a list.
template <typename Predicate>
bool any_flag(std::string_view text, const Predicate& predicate) {
    for (auto at = text.find("--"); at != past_end; at = text.find("--", at + 2)) {
        auto rest = text.substr(at + 2, 512);
        const auto name = rest.substr(0, std::ranges::find_if_not(rest, is_name_letter) - rest.begin());
        rest.remove_prefix(name.size());
        // The end of a list's item, or of a whole command line?
        const bool ends_text = rest.starts_with('"') || rest.starts_with('\'');
        if (name.starts_with("no-") || (ends_text && (at == 0 || text[at - 1] != rest.front()))) continue;
        const auto value = rest.find_first_not_of("\"', \t\r\n");
        if (value == 0 || value == past_end) continue;
        if (predicate(name, rest.substr(rest.substr(value).starts_with("- ") ? value + 2 : value)))
            return true;
    }
    return false;
}

bool holds_random_token(std::string_view text) {
    const auto is_token = [](std::string_view name, std::string_view value) {
        return is_random(first_word(value)) && mentions_secret(name);
    };
    const auto in_url = [](const UserInfo& info) {
        return is_random(info.text.substr(info.text.find(':') + 1));
    };
    return holds_known_token(text) || any_assignment(text, is_token) || any_flag(text, is_token) ||
           std::ranges::any_of(user_infos(text), in_url);
}

bool holds_literal_token(std::string_view text) {
    const auto is_token = [](std::string_view name, std::string_view value) {
        return names_secret(name) && is_literal(first_word(value));
    };
    return holds_random_token(text) || any_assignment(text, is_token) || any_flag(text, is_token) ||
           std::ranges::any_of(user_infos(text), is_credential) || holds_private_key(text);
}

bool holds_sensitive_value(std::string_view text) {
    std::string compact(text);
    std::erase_if(compact, [](char letter) { return letter == ' ' || letter == '\n' || letter == '\r'; });
    constexpr auto marks = spellings(R"("sensitive":true)", R"("sensitive_attributes":[[)",
                                     R"("random_password")", R"("secret_string":")", R"("SecureString")");
    return std::ranges::any_of(marks, [&compact](auto mark) { return contains(compact, mark); });
}

// A zip archive names its first member at byte 30.
bool is_saved_plan(std::string_view bytes) {
    return bytes.starts_with("PK\3\4") && bytes.size() > 30 && bytes.substr(30).starts_with("tfplan");
}

bool is_bare_value(std::string_view text) {
    const auto word = trim(text);
    return word.size() >= 4 && word.find_first_of(" \t\n") == past_end && !is_placeholder(word);
}

bool holds_setting(std::string_view text) {
    return any_assignment(text, [](std::string_view, std::string_view value) {
        return value.size() >= 6 && !contains(value, " ") && !value.starts_with("//");
    });
}

bool shows(SecretSignature sign, std::string_view bytes, std::string_view text) {
    switch (sign) {
        case SecretSignature::private_key: return is_der_private_key(bytes) || holds_private_key(text);
        case SecretSignature::token: return holds_token(text);
        case SecretSignature::random_token: return holds_random_token(text);
        case SecretSignature::literal_token: return holds_literal_token(text);
        case SecretSignature::sensitive: return holds_sensitive_value(text);
        case SecretSignature::saved_plan: return false;
        case SecretSignature::bare_value: return is_bare_value(text);
        case SecretSignature::setting: return holds_setting(text);
        case SecretSignature::binary: return contains(bytes, "\0"sv) || !is_utf8(bytes);
    }
    return true;
}

}  // namespace

bool suggests_secret(std::string_view name) {
    constexpr auto endings = spellings("token", "secret", "password", "passwd", "passphrase", "pass", "pwd",
                                       "auth", "authorization", "authident", "key", "keydata", "keybase",
                                       "credential", "credentials", "cookie", "connectionstring");
    constexpr auto lookalikes = spellings("publickey", "pubkey", "signingkey", "hotkey", "bypass", "compass",
                                          "askpass", "alwaysauth", "monkey", "cachekey", "projectkey");
    const std::string letters = letters_of(name);
    return letters != "pwd" && letters != "oldpwd" && ends_with_any(letters, endings) &&
           !ends_with_any(letters, lookalikes);
}

bool holds_token(std::string_view text) {
    // Editors' settings are full of members that are just called "key".
    const auto named_secret = [](std::string_view name, std::string_view value) {
        return name != "key" && suggests_secret(name) && !is_label_of(name, value);
    };
    return any_assignment(text, named_secret) || std::ranges::any_of(user_infos(text), is_credential) ||
           holds_marked_password(text) || holds_known_token(text) || holds_private_key(text);
}

std::string without_url_credentials(std::string_view text) {
    std::string result;
    std::size_t copied = 0;
    for (const auto& info : user_infos(text)) {
        if (!info.web && !contains(info.text, ":")) continue;  // such as ssh://git@example.com
        result += text.substr(copied, info.start - copied);
        copied = info.start + info.text.size() + 1;
    }
    return result.append(text.substr(copied));
}

std::string without_url_tokens(std::string_view text) {
    std::string result = without_url_credentials(text);
    for (auto at = result.find("://"); at != past_end; at = result.find("://", at + 1)) {
        const std::string url = result.substr(at + 3, result.find_first_of(" \t\r\n,|", at) - at - 3);
        auto components = split(std::string_view(url).substr(0, url.find('?')), '/');
        for (std::size_t index = 1; index < components.size(); ++index) {
            if (is_token_in_path(components[index], components[index - 1]))
                components[index] = "hidden-by-sbxc";
        }
        result.replace(at + 3, url.size(), join(components, "/"));
    }
    return result;
}

bool shows_any(std::span<const SecretSignature> signs, std::string_view content) {
    const bool wants_plan = std::ranges::count(signs, SecretSignature::saved_plan) > 0;
    if (is_harmless_format(content)) return wants_plan && is_saved_plan(content);
    if (content.size() > content_bytes && !wants_plan) return true;
    std::string narrowed;
    std::string_view text = content;
    if (contains(content, "\0"sv)) {  // UTF-16, perhaps
        narrowed = content;
        std::erase(narrowed, '\0');
        text = narrowed;
    }
    return std::ranges::any_of(signs, [&](SecretSignature sign) { return shows(sign, content, text); });
}

bool is_plainly_harmless(std::string_view content) {
    if (content.size() > content_bytes || shows(SecretSignature::binary, content, content)) return false;
    const auto may_name_secret = [](std::string_view name, std::string_view /*value*/) {
        constexpr auto words = spellings("key", "pass", "pw", "pwd", "psk", "pin", "salt", "pepper", "seed",
                                         "mnemonic", "phrase", "private", "cred", "creds", "auth");
        std::string spaced = to_lower(name);
        std::ranges::replace_if(spaced, std::not_fn(is_letter_or_digit), ' ');
        return mentions_secret(name) ||
               std::ranges::any_of(split(spaced, ' '), [&words](auto word) { return is_among(word, words); });
    };
    const auto is_generated = [](std::string_view word) {
        return is_random(word) || is_token_in_path(word, "");
    };
    std::string spaced(content);
    std::ranges::replace_if(
        spaced, [](char letter) { return !is_name_letter(letter) && letter != '+'; }, ' ');
    // "API_KEY=" is a blank to fill in, but "c2VjcmV0cw==" is Base64.
    const auto line = trim(content);
    const bool is_bare =
        is_bare_value(line) && line.find_first_of("=:") >= line.find_last_not_of('=') &&
        !(line.ends_with('=') && std::ranges::none_of(line, [](char letter) { return letter >= 'a'; }));
    return !is_bare && !holds_token(content) && !holds_literal_token(content) &&
           !any_assignment(content, may_name_secret) &&
           std::ranges::none_of(split(spaced, ' '), is_generated);
}

std::optional<GitSetting> without_credential(GitSetting setting) {
    if (setting.subsection) setting.subsection = without_url_credentials(*setting.subsection);
    if (setting.value) setting.value = without_url_credentials(*setting.value);
    // A proxy may be written without its scheme.
    if (setting.name == "proxy" && setting.value && !contains(*setting.value, "://"))
        setting.value->erase(0, setting.value->rfind('@') + 1);
    const std::string value = setting.value.value_or("");
    const bool is_switch = value.empty() || value == "true" || value == "false";
    // An inline helper is a script, and usually one that prints a password.
    const bool by_name = setting.name == "extraheader" ||
                         (setting.section != "alias" && suggests_secret(setting.name)) ||
                         (setting.section == "credential" && value.starts_with('!'));
    // A branch may be called anything, and a refspec is full of colons.
    const bool names_refs = setting.name == "fetch" || setting.name == "push" || setting.name == "merge";
    if ((by_name && !is_switch) || (!names_refs && holds_token(value))) return std::nullopt;
    if (setting.section != "branch" && holds_token(setting.subsection.value_or(""))) return std::nullopt;
    return setting;
}

std::optional<std::string> redact_git_config(const GitConfig& config) {
    std::vector<GitSetting> kept;
    for (const auto& setting : config.settings) {
        if (auto harmless = without_credential(setting)) kept.push_back(*std::move(harmless));
    }
    const auto& remarks = config.remarks;
    const bool in_remarks = holds_token(remarks) || without_url_credentials(remarks) != remarks;
    if (kept == config.settings && !in_remarks) return std::nullopt;
    return write_git_config(kept);
}

}  // namespace sbxc
