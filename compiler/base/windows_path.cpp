#include "compiler/base/windows_path.h"

#include <algorithm>
#include <vector>

#include "compiler/base/text.h"

namespace sbxc {
namespace {

bool starts_with_letter(std::string_view text) {
    return !text.empty() && to_upper(text.substr(0, 1)) != to_lower(text.substr(0, 1));
}

}  // namespace

std::optional<NormalWindowsPath> normalize_windows_path(std::string_view text) {
    std::string path(text);
    if (text.starts_with('/') && starts_with_letter(text.substr(1)) && (text.size() == 2 || text[2] == '/')) {
        path = std::string(text.substr(1, 1)) + ":/" + std::string(text.substr(2));
    }
    std::ranges::replace(path, '/', '\\');
    const auto parts = split(path, '\\');
    std::string root;
    std::size_t first = 1;
    if (parts.size() > 1 && parts[0].size() == 2 && starts_with_letter(path) && path[1] == ':') {
        root = to_upper(parts[0]) + '\\';
    } else if (path.starts_with("\\\\") && parts.size() >= 4 && !parts[2].empty() && !parts[3].empty()) {
        root = "\\\\" + std::string(parts[2]) + '\\' + std::string(parts[3]);
        first = 4;
    } else {
        return std::nullopt;
    }
    std::vector<std::string_view> kept;
    for (const auto part : std::span(parts).subspan(first)) {
        if (part == "..") {
            if (!kept.empty()) kept.pop_back();
        } else if (!part.empty() && part != ".") {
            kept.push_back(part);
        }
    }
    const char* gap = kept.empty() || root.ends_with('\\') ? "" : "\\";
    return NormalWindowsPath{root + gap + join(kept, "\\"), root.size()};
}

std::optional<std::string> join_windows_path(std::string_view directory, std::string_view text) {
    if (normalize_windows_path(text)) return std::string(text);
    if (text.starts_with('/') || text.starts_with('\\') || contains(text, ":")) return std::nullopt;
    return std::string(directory) + '\\' + std::string(text);
}

std::string fold_windows_case(std::string_view text) {
    return to_upper(text);
}

}  // namespace sbxc
