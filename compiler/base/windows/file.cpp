#include "compiler/base/windows/file.h"

#include <sddl.h>

#include <array>

#include "compiler/base/format.h"
#include "compiler/base/limits.h"

namespace sbxc::win32 {

Handle open(const Path& path, DWORD access, Links links) {
    const DWORD flags =
        FILE_FLAG_BACKUP_SEMANTICS | (links == Links::stop ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
    return Handle(
        ::CreateFileW(verbatim(path).c_str(), access, share_all, nullptr, OPEN_EXISTING, flags, nullptr));
}

std::optional<Path> final_path(const Handle& file) {
    if (!file) return std::nullopt;
    return to_path(filled([&file](wchar_t* buffer, DWORD size) {
        return ::GetFinalPathNameByHandleW(file.get(), buffer, size, FILE_NAME_NORMALIZED);
    }));
}

bool write_all(HANDLE file, std::string_view bytes) {
    while (!bytes.empty()) {
        const auto piece = static_cast<DWORD>(std::min(bytes.size(), limits::mebibyte));
        DWORD written = 0;
        if (::WriteFile(file, bytes.data(), piece, &written, nullptr) == FALSE) return false;
        bytes.remove_prefix(written);
    }
    return true;
}

std::optional<std::string> read_some(HANDLE file) {
    std::string bytes(64 * limits::kibibyte, '\0');
    DWORD count = 0;
    if (::ReadFile(file, bytes.data(), static_cast<DWORD>(bytes.size()), &count, nullptr) == FALSE &&
        ::GetLastError() != ERROR_BROKEN_PIPE && ::GetLastError() != ERROR_HANDLE_EOF) {
        return std::nullopt;
    }
    bytes.resize(count);
    return bytes;
}

std::optional<std::string> read_all(HANDLE file, std::size_t most) {
    std::string bytes;
    while (bytes.size() <= most) {
        const auto piece = read_some(file);
        if (!piece) return std::nullopt;
        if (piece->empty()) break;
        bytes += *piece;
    }
    return bytes;
}

std::optional<std::vector<ListedFile>> list_directory(const Handle& directory) {
    if (!directory) return std::nullopt;
    constexpr DWORD batch_bytes = 64 * limits::kibibyte;
    std::vector<std::uint64_t> batch(batch_bytes / sizeof(std::uint64_t));  // entries are aligned like these
    std::vector<ListedFile> files;
    while (::GetFileInformationByHandleEx(directory.get(), FileIdBothDirectoryInfo, batch.data(),
                                          batch_bytes) != FALSE) {
        for (const char* at = reinterpret_cast<const char*>(batch.data()); at != nullptr;) {
            const auto& entry = *reinterpret_cast<const FILE_ID_BOTH_DIR_INFO*>(at);
            auto name = narrow({entry.FileName, entry.FileNameLength / sizeof(wchar_t)});
            // A reparse point has no extended attributes, and their size holds its tag.
            if (name != "." && name != "..") {
                files.push_back({std::move(name), entry.FileAttributes, entry.EaSize,
                                 static_cast<std::uint64_t>(entry.FileId.QuadPart)});
            }
            at = entry.NextEntryOffset == 0 ? nullptr : at + entry.NextEntryOffset;
        }
    }
    // An empty volume has not even "." to list.
    if (::GetLastError() != ERROR_NO_MORE_FILES && ::GetLastError() != ERROR_FILE_NOT_FOUND)
        return std::nullopt;
    return files;
}

std::string user_sid() {
    HANDLE opened = nullptr;
    ::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened);
    const Handle token(opened);
    alignas(TOKEN_USER) std::array<char, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE> user{};
    DWORD length = 0;
    wchar_t* text = nullptr;
    if (::GetTokenInformation(token.get(), TokenUser, user.data(), DWORD{user.size()}, &length) == FALSE ||
        ::ConvertSidToStringSidW(reinterpret_cast<TOKEN_USER*>(user.data())->User.Sid, &text) == FALSE) {
        throw failure("find out who the user is");
    }
    const std::unique_ptr<void, decltype(&::LocalFree)> owner(text, &::LocalFree);
    return narrow(text);
}

UserOnly::UserOnly(Rights rights) {
    const auto text =
        widen(formatted("D:P(A;{};;;{})", rights == Rights::all ? "OICI;FA" : ";FRSD", user_sid()));
    PSECURITY_DESCRIPTOR made = nullptr;
    if (::ConvertStringSecurityDescriptorToSecurityDescriptorW(text.c_str(), SDDL_REVISION_1, &made,
                                                               nullptr) == FALSE) {
        throw failure("make an access list");
    }
    descriptor_.reset(made);
    attributes_ = {sizeof attributes_, made, FALSE};
}

bool make_directories(const Path& directory) {
    if (directory.is_root()) return true;
    UserOnly security;
    const auto make = [&] {
        return ::CreateDirectoryW(verbatim(directory).c_str(), security.attributes()) != FALSE ||
               ::GetLastError() == ERROR_ALREADY_EXISTS;
    };
    return make() ||
           (::GetLastError() == ERROR_PATH_NOT_FOUND && make_directories(directory.parent()) && make());
}

bool replace_file(const Path& file, std::string_view bytes, SECURITY_ATTRIBUTES* security) {
    const auto draft =
        verbatim(file.parent() / formatted(".sbxc-{}-{}", ::GetCurrentProcessId(), ::GetTickCount64()));
    bool whole = false;
    {
        const Handle handle(::CreateFileW(draft.c_str(), GENERIC_WRITE, 0, security, CREATE_NEW, 0, nullptr));
        if (!handle) return false;
        whole = write_all(handle.get(), bytes) && ::FlushFileBuffers(handle.get()) != FALSE;
    }
    if (whole && ::MoveFileExW(draft.c_str(), verbatim(file).c_str(), MOVEFILE_REPLACE_EXISTING) != FALSE)
        return true;
    const DWORD cause = ::GetLastError();
    ::DeleteFileW(draft.c_str());
    ::SetLastError(cause);
    return false;
}

}  // namespace sbxc::win32
