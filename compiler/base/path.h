#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "compiler/base/names.h"

namespace sbxc {

enum class Platform { posix, windows };
constexpr auto names_of(Platform /*tag*/) {
    return spellings("linux", "windows");
}

// An absolute path in normal form, of either platform, on any host. Purely lexical.
// Windows paths compare without case. A parent sorts before all that it contains.
class Path {
public:
    Path() = default;  // "/"

    // Nothing if the text is relative, holds a NUL, or is no valid name on that platform.
    static std::optional<Path> parse(std::string_view text, Platform platform);
    // For text that is known to be an absolute POSIX path.
    static Path posix(std::string_view text);

    // `text` as seen from this directory: it may be relative or absolute.
    [[nodiscard]] std::optional<Path> resolve(std::string_view text) const;
    // As resolve, and a leading `~` or `~/` is `home`.
    [[nodiscard]] std::optional<Path> resolve(std::string_view text, const Path& home) const;
    // Appends trusted, normal components that are separated by '/'. Empty gives this path.
    [[nodiscard]] Path operator/(std::string_view components) const;

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] Platform platform() const { return platform_; }
    [[nodiscard]] bool is_root() const { return text_.size() == root_length_; }
    [[nodiscard]] Path parent() const;  // of a root: itself
    void ascend();                      // becomes its parent
    [[nodiscard]] std::string_view name() const;

    // Whether `other` is this path or lies below it.
    [[nodiscard]] bool contains(const Path& other) const;
    // The components below `ancestor`, separated by '/'. Requires ancestor.contains(*this).
    [[nodiscard]] std::string below(const Path& ancestor) const;

    bool operator==(const Path& other) const { return key() == other.key(); }
    std::strong_ordering operator<=>(const Path& other) const { return key() <=> other.key(); }

private:
    Path(std::string text, std::size_t root_length, Platform platform);
    [[nodiscard]] const std::string& key() const { return platform_ == Platform::windows ? folded_ : text_; }
    [[nodiscard]] char separator() const { return platform_ == Platform::windows ? '\\' : '/'; }

    std::string text_ = "/";
    std::string folded_;
    std::size_t root_length_ = 1;
    Platform platform_ = Platform::posix;
};

}  // namespace sbxc
