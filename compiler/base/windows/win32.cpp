#include "compiler/base/windows/win32.h"

#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::win32 {
namespace {

constexpr char32_t first_high = 0xd800;
constexpr char32_t first_low = 0xdc00;
constexpr char32_t first_paired = 0x10000;

std::optional<CodePoint> lone_surrogate(std::string_view text) {
    const auto byte = [text](std::size_t at) { return char32_t{static_cast<unsigned char>(text[at])}; };
    if (text.size() < 3 || byte(0) != 0xed || byte(1) >> 5U != 5 || byte(2) >> 6U != 2) return std::nullopt;
    return CodePoint{0xd000U | (byte(1) & 0x3fU) << 6U | (byte(2) & 0x3fU), 3};
}

}  // namespace

Handle::~Handle() {
    // Callers ask why a call failed after other handles have gone out of scope.
    const DWORD cause = ::GetLastError();
    if (value_ != nullptr) ::CloseHandle(value_);
    ::SetLastError(cause);
}

std::wstring widen(std::string_view text) {
    std::wstring wide;
    while (!text.empty()) {
        auto point = first_code_point(text);
        if (!point) point = lone_surrogate(text).value_or(CodePoint{0xfffd, 1});
        if (point->value >= first_paired) {
            wide += static_cast<wchar_t>(first_high + ((point->value - first_paired) >> 10U));
            wide += static_cast<wchar_t>(first_low + (point->value & 0x3ffU));
        } else {
            wide += static_cast<wchar_t>(point->value);
        }
        text.remove_prefix(point->length);
    }
    return wide;
}

std::string narrow(std::wstring_view text) {
    std::string bytes;
    for (std::size_t at = 0; at < text.size(); ++at) {
        char32_t point = text[at];
        if (IS_HIGH_SURROGATE(text[at]) && at + 1 < text.size() && IS_LOW_SURROGATE(text[at + 1])) {
            point = first_paired + ((point - first_high) << 10U) + (text[++at] - first_low);
        }
        append_utf8(bytes, point);
    }
    return bytes;
}

std::wstring verbatim(const Path& path) {
    if (!path.text().starts_with("\\\\")) return LR"(\\?\)" + widen(path.text());
    return LR"(\\?\UNC)" + widen(path.text()).substr(1) + (path.is_root() ? L"\\" : L"");
}

std::optional<Path> to_path(std::wstring_view text) {
    return Path::parse(narrow(text), Platform::windows);
}

Error failure(std::string_view action, DWORD code, std::string fix) {
    const std::string meaning = narrow(filled([code](wchar_t* buffer, DWORD size) {
        return ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, code, 0,
                                buffer, size / 2, nullptr);
    }));
    if (fix.empty()) fix = "check the path, its permissions, and the host's free space and limits";
    return {errors::io, formatted("cannot {}: {} (error {})", action, trim(meaning), code), std::move(fix)};
}

}  // namespace sbxc::win32
