#include "compiler/base/windows_path.h"

#include <algorithm>
#include <vector>

#include "compiler/base/text.h"

namespace sbxc {
namespace {

bool starts_with_letter(std::string_view text) {
    return !text.empty() && ((text[0] >= 'a' && text[0] <= 'z') || (text[0] >= 'A' && text[0] <= 'Z'));
}

bool starts_with_drive(std::string_view text) {
    return starts_with_letter(text) && text.substr(1).starts_with(':');
}

bool is_separator(char character) {
    return character == '/' || character == '\\';
}

std::string_view without_trailing(std::string_view text, std::string_view characters) {
    return text.substr(0, text.find_last_not_of(characters) + 1);
}

// Before Windows 11, these are devices in every directory and with any extension.
bool is_device_name(std::string_view name) {
    const std::string stem = to_upper(without_trailing(name.substr(0, name.find('.')), " "));
    for (const std::string_view device : {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}) {
        if (stem == device) return true;
    }
    if (!stem.starts_with("COM") && !stem.starts_with("LPT")) return false;
    const std::string number = stem.substr(3);
    const bool superscript = number == "\xc2\xb9" || number == "\xc2\xb2" || number == "\xc2\xb3";
    return superscript || (number.size() == 1 && number[0] >= '1' && number[0] <= '9');
}

bool has_only_name_characters(std::string_view name) {
    return name.find_first_of("<>:\"/\\|?*") == std::string_view::npos &&
           std::ranges::none_of(name, [](unsigned char byte) { return byte < ' '; });
}

// A path in drive or UNC form, with backslashes.
struct NativeSpelling {
    std::string text;
    bool verbatim = false;  // Windows takes its components as they are
};

std::optional<std::string> from_git_bash(std::string_view text) {
    if (text.starts_with("/cygdrive/")) text.remove_prefix(std::string_view("/cygdrive").size());
    if (!text.starts_with('/') || !starts_with_letter(text.substr(1))) return std::nullopt;
    if (text.size() > 2 && text[2] != '/') return std::nullopt;
    return std::string(text.substr(1, 1)) + ":/" + std::string(text.substr(2));
}

NativeSpelling native_spelling(std::string_view text) {
    NativeSpelling native{from_git_bash(text).value_or(std::string(text)),
                          text.starts_with(R"(\\?\)") || text.starts_with(R"(\??\)")};
    auto& path = native.text;
    if (!native.verbatim) std::ranges::replace(path, '/', '\\');
    if (native.verbatim || path.starts_with(R"(\\.\)") || path.starts_with(R"(\\?\)")) {
        path.erase(0, 4);
        if (to_upper(path.substr(0, 4)) == "UNC\\") {
            path.replace(0, 3, "\\");
        } else if (!starts_with_drive(path)) {
            path.clear();  // a device, a pipe or a volume
        }
    }
    return native;
}

bool is_share_part(std::string_view name) {
    return !name.empty() && has_only_name_characters(name) && !name.ends_with('.') && !name.ends_with(' ');
}

// The file that a component opens.
std::string_view opened_name(std::string_view component, bool last, bool verbatim) {
    if (last && !verbatim) component = without_trailing(component, ". ");
    if (last) return component.substr(0, component.find(':'));
    if (!verbatim && component.ends_with('.')) component.remove_suffix(1);
    return component;
}

std::optional<std::string> normal_components(std::span<const std::string_view> parts, bool verbatim) {
    std::vector<std::string_view> kept;
    for (const auto part : parts) {
        if (part.empty() || (part == "." && !verbatim)) continue;
        if (part != ".." || verbatim) {
            kept.push_back(part);
        } else if (!kept.empty()) {
            kept.pop_back();
        }
    }
    for (auto& name : kept) {
        name = opened_name(name, &name == &kept.back(), verbatim);
        if (!is_plain_windows_name(name)) return std::nullopt;
    }
    return join(kept, "\\");
}

}  // namespace

bool is_plain_windows_name(std::string_view name) {
    return is_share_part(name) && !is_device_name(name);
}

std::optional<NormalWindowsPath> normalize_windows_path(std::string_view text) {
    const auto native = native_spelling(text);
    const auto parts = split(native.text, '\\');
    const bool drive = parts.size() > 1 && parts[0].size() == 2 && starts_with_drive(parts[0]);
    const bool share = native.text.starts_with("\\\\") && parts.size() >= 4 && is_share_part(parts[2]) &&
                       is_share_part(parts[3]);
    if (!drive && !share) return std::nullopt;

    const auto rest = normal_components(std::span(parts).subspan(drive ? 1 : 4), native.verbatim);
    if (!rest) return std::nullopt;
    const std::string root =
        drive ? to_upper(parts[0]) + '\\' : "\\\\" + std::string(parts[2]) + '\\' + std::string(parts[3]);
    return NormalWindowsPath{root + (drive || rest->empty() ? "" : "\\") + *rest, root.size()};
}

std::optional<std::string> join_windows_path(std::string_view directory, std::string_view text) {
    if (normalize_windows_path(text)) return std::string(text);
    // `C:x` depends on that drive's own directory, and `/usr` on where Git Bash is installed.
    if (starts_with_drive(text) || text.starts_with('/')) return std::nullopt;
    if (!text.starts_with('\\')) return std::string(directory) + '\\' + std::string(text);

    const auto base = normalize_windows_path(directory);
    if (!base || (text.size() > 1 && is_separator(text[1]))) return std::nullopt;
    return base->text.substr(0, base->root_length) + std::string(text);
}

std::string windows_program_name(std::string_view program) {
    std::string name = to_lower(program.substr(program.find_last_of("/\\") + 1));
    name.erase(name.find_last_not_of(". ") + 1);
    if (name.ends_with(".exe")) name.resize(name.size() - 4);
    return name;
}

}  // namespace sbxc
