#include "compiler/base/path.h"

#include <algorithm>

#include "compiler/base/error.h"
#include "compiler/base/windows_path.h"

namespace sbxc {

Path::Path(std::string text, std::size_t root_length, Platform platform)
    : text_(std::move(text)), root_length_(root_length), platform_(platform) {
    if (platform_ == Platform::windows) folded_ = fold_windows_case(text_);
}

std::optional<Path> Path::parse(std::string_view text, Platform platform) {
    if (text.find('\0') != std::string_view::npos) return std::nullopt;
    if (platform == Platform::windows) {
        auto normal = normalize_windows_path(text);
        if (!normal) return std::nullopt;
        return Path(std::move(normal->text), normal->root_length, platform);
    }
    if (!text.starts_with('/')) return std::nullopt;
    std::string normal;
    normal.reserve(text.size());
    while (!text.empty()) {
        const auto step = text.substr(0, text.find('/', 1));  // a component after its slash
        text.remove_prefix(step.size());
        if (step == "/..") {
            normal.resize(normal.empty() ? 0 : normal.rfind('/'));
        } else if (step != "/" && step != "/.") {
            normal += step;
        }
    }
    return normal.empty() ? Path() : Path(std::move(normal), 1, platform);
}

Path Path::posix(std::string_view text) {
    auto path = parse(text, Platform::posix);
    if (!path) throw Error(errors::internal, "not an absolute path: " + std::string(text), "report this bug");
    return *std::move(path);
}

std::optional<Path> Path::resolve(std::string_view text) const {
    if (platform_ == Platform::windows) {
        const auto joined = join_windows_path(text_, text);
        return joined ? parse(*joined, platform_) : std::nullopt;
    }
    return text.starts_with('/') ? parse(text, platform_) : parse((*this / text).text_, platform_);
}

std::optional<Path> Path::resolve(std::string_view text, const Path& home) const {
    const bool in_home =
        text == "~" || text.starts_with("~/") || (platform_ == Platform::windows && text.starts_with("~\\"));
    return in_home ? home.resolve("." + std::string(text.substr(1))) : resolve(text);
}

Path Path::operator/(std::string_view components) const {
    if (components.empty()) return *this;
    std::string text;
    text.reserve(text_.size() + 1 + components.size());
    text += text_;
    if (text.back() != separator()) text += separator();
    text += components;
    std::replace(text.end() - static_cast<std::ptrdiff_t>(components.size()), text.end(), '/', separator());
    return {std::move(text), root_length_, platform_};
}

void Path::ascend() {
    text_.resize(std::max(text_.rfind(separator()), root_length_));
    if (platform_ == Platform::windows) folded_ = fold_windows_case(text_);
}

Path Path::parent() const {
    return {text_.substr(0, std::max(text_.rfind(separator()), root_length_)), root_length_, platform_};
}

std::string_view Path::name() const {
    return is_root() ? std::string_view() : std::string_view(text_).substr(text_.rfind(separator()) + 1);
}

bool Path::contains(const Path& other) const {
    const auto& ours = key();
    const auto& theirs = other.key();
    return theirs.starts_with(ours) &&
           (theirs.size() == ours.size() || ours.back() == separator() || theirs[ours.size()] == separator());
}

std::string Path::below(const Path& ancestor) const {
    std::string rest = text_.substr(std::min(ancestor.text_.size(), text_.size()));
    if (rest.starts_with(separator())) rest.erase(0, 1);
    std::ranges::replace(rest, separator(), '/');
    return rest;
}

}  // namespace sbxc
