#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "compiler/base/limits.h"
#include "compiler/base/names.h"
#include "compiler/scan/git/config.h"

// Whether bytes look secret. Pure.
namespace sbxc {

enum class SecretSignature {
    private_key,    // in PEM, DER, PuTTY, age, JWK or OpenVPN form
    token,          // a value under a name such as "password", a URL with a password, a well-known token
    random_token,   // stricter, for source code: a well-known token, or a random value under a secret's name
    literal_token,  // between the two, for settings: also a plain password, and the value of a flag such as
                    // --token
    sensitive,      // a value that Terraform's state marks so
    bare_value,     // one word, and nothing else
    setting,        // a value of some length, under any name
    binary,         // not text, and no archive, program, picture or certificate
    saved_plan,     // an archive that Terraform wrote, which holds the state and the variables
};
constexpr auto names_of(SecretSignature /*tag*/) {
    return spellings("private-key", "token", "random-token", "literal-token", "sensitive", "bare-value",
                     "setting", "binary", "saved-plan");
}

// No more of a file is looked at. A longer one is in doubt, unless its format is a harmless one.
inline constexpr std::size_t content_bytes = limits::mebibyte;

bool shows_any(std::span<const SecretSignature> signs, std::string_view content);

// Whether it is text with no sign of a secret, by wider tests than any of the signatures.
bool is_plainly_harmless(std::string_view content);

bool holds_token(std::string_view text);
// Such as "DB_PASSWORD" or "apiKey", but not "author" or "token_file".
bool suggests_secret(std::string_view name);
// Without the user and password of each URL that may hold a credential there.
std::string without_url_credentials(std::string_view text);
// Nor with a token in a URL's path or query, where some package registries put theirs.
std::string without_url_tokens(std::string_view text);

// A git setting without its credential. Nothing if the whole setting is a credential.
std::optional<GitSetting> without_credential(GitSetting setting);
// The text of the config without its credentials and comments, if it holds a credential.
std::optional<std::string> redact_git_config(const GitConfig& config);

}  // namespace sbxc
