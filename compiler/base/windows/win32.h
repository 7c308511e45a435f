#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#define NOGDI
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#include <windows.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "compiler/base/error.h"
#include "compiler/base/path.h"

// What every windows/ folder needs of the wide API.
namespace sbxc::win32 {

// Owns a handle. Either value that a failed call returns makes an empty one.
class Handle {
public:
    Handle() = default;
    explicit Handle(HANDLE value) : value_(value == INVALID_HANDLE_VALUE ? nullptr : value) {}
    Handle(Handle&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(value_, other.value_);
        return *this;
    }
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();

    explicit operator bool() const { return value_ != nullptr; }
    [[nodiscard]] HANDLE get() const { return value_; }

private:
    HANDLE value_ = nullptr;
};

// A name may hold half a surrogate pair. These keep it, as three bytes that are not UTF-8.
std::wstring widen(std::string_view text);
std::string narrow(std::wstring_view text);

// The `\\?\` form, which may be of any length and in which no name is a device or loses a final dot.
std::wstring verbatim(const Path& path);
std::optional<Path> to_path(std::wstring_view text);

// Calls `fill(buffer, size)`, which returns the length written, or one too large for the buffer, or 0.
template <typename Fill>
std::wstring filled(const Fill& fill) {
    constexpr DWORD longest = 32'768;
    std::wstring text(longest, L'\0');
    const DWORD length = fill(text.data(), longest);
    return text.substr(0, length < longest ? length : 0);
}

// An `io` error that reads "cannot <action>: <what the code means>".
Error failure(std::string_view action, DWORD code = ::GetLastError(), std::string fix = {});

}  // namespace sbxc::win32
