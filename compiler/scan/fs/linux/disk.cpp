#include "compiler/scan/fs/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <pwd.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <mutex>

#include "compiler/base/error.h"
#include "compiler/base/linux/descriptor.h"
#include "compiler/base/linux/name_services.h"
#include "compiler/scan/fs/cached_file_system.h"

namespace sbxc {
namespace {

// Below a longer directory there may be names that no mount could be put on.
constexpr std::size_t max_directory_length = PATH_MAX - std::size_t{2} * (NAME_MAX + 1) - 64;
constexpr std::size_t transfer_bytes = 32768;

EntryKind kind_of_mode(mode_t mode) {
    switch (mode & S_IFMT) {
        case S_IFREG: return EntryKind::file;
        case S_IFDIR: return EntryKind::directory;
        case S_IFLNK: return EntryKind::link;
        case S_IFSOCK: return EntryKind::socket;
        case S_IFIFO: return EntryKind::fifo;
        case S_IFCHR:
        case S_IFBLK: return EntryKind::device;
        default: return EntryKind::unknown;
    }
}

std::int64_t nanoseconds_of(const timespec& time) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U + time.tv_nsec);
}

FileVersion version_of(const struct stat& facts) {
    return {facts.st_dev, facts.st_ino, nanoseconds_of(facts.st_ctim)};
}

EntryKind kind_of_entry(int directory, const dirent64& entry) {
    if (entry.d_type != DT_UNKNOWN) return kind_of_mode(DTTOIF(entry.d_type));
    struct stat facts{};
    if (::fstatat(directory, entry.d_name, &facts, AT_SYMLINK_NOFOLLOW) == 0)
        return kind_of_mode(facts.st_mode);
    return errno == ENOENT ? EntryKind::absent : EntryKind::unknown;
}

bool read_entries(int directory, bool local, std::string& packed) {
    alignas(dirent64) std::array<char, transfer_bytes> buffer;
    for (bool more = true; more;) {
        const auto count = ::getdents64(directory, buffer.data(), buffer.size());
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return count == 0;
        if (packed.empty())
            packed.reserve(static_cast<std::size_t>(count) - std::min<std::size_t>(count, 48));
        for (ssize_t at = 0; at < count;) {
            const auto& entry = *reinterpret_cast<const dirent64*>(buffer.data() + at);
            at += entry.d_reclen;
            const std::string_view name = entry.d_name;
            // ext4 gives the last entry this offset, which saves a final getdents64 call.
            more = !local || entry.d_off != INT64_MAX;
            if (name != "." && name != "..")
                append_entry(packed, {name, kind_of_entry(directory, entry), entry.d_ino});
        }
    }
    return true;
}

Descriptor open_regular_file(const Path& file) {
    Descriptor opened(::open(file.text().c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
    struct stat facts{};
    if (!opened || ::fstat(opened.get(), &facts) != 0 || !S_ISREG(facts.st_mode)) return {};
    return opened;
}

void make_private_directories(const Path& directory) {
    if (::mkdir(directory.text().c_str(), S_IRWXU) == 0 || errno != ENOENT || directory.is_root()) return;
    make_private_directories(directory.parent());
    ::mkdir(directory.text().c_str(), S_IRWXU);
}

bool write_piece(int file, std::string_view piece) {
    while (!piece.empty()) {
        const auto count = ::write(file, piece.data(), piece.size());
        if (count < 0 && errno != EINTR) return false;
        piece.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
    return true;
}

class PosixDisk final : public Disk {
public:
    [[nodiscard]] Platform platform() const override { return Platform::posix; }

    SystemLayout layout(const Variables& environment) override {
        const auto paths = [](std::initializer_list<std::string_view> texts) {
            std::vector<Path> result;
            for (const auto text : texts) result.push_back(Path() / text);
            return result;
        };
        SystemLayout result;
        result.home = path_variable(environment, "HOME", Platform::posix);
        if (!result.home) {
            limit_name_services();
            if (const passwd* entry = ::getpwuid(user_))
                result.home = Path::parse(entry->pw_dir, Platform::posix);
        }
        result.directories =
            paths({"usr", "etc", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix/store",
                   "run/current-system", "etc/resolv.conf", "sys/devices/system"});
        result.shells = paths({"bin/bash", "usr/bin/bash"});
        result.environment = {{"PATH", "/usr/local/bin:/usr/bin:/bin"}};
        result.kernel_directories = paths({"proc", "dev", "sys"});
        result.local_programs = paths({"usr/local/bin"});
        return result;
    }

    Path current_directory() override {
        std::array<char, PATH_MAX> buffer{};
        if (!::getcwd(buffer.data(), buffer.size())) {
            throw system_failure("find the current directory", errno, "change to a directory that exists");
        }
        return Path::posix(buffer.data());
    }

    std::int64_t now() override {
        timespec time{};
        return ::clock_gettime(CLOCK_REALTIME, &time) == 0 ? nanoseconds_of(time) : 0;
    }

    std::int64_t file_clock() override {
        timespec time{};
        return ::clock_gettime(CLOCK_REALTIME_COARSE, &time) == 0 ? nanoseconds_of(time) : 0;
    }

    std::string user() override {
        std::vector<gid_t> groups(static_cast<std::size_t>(std::max(::getgroups(0, nullptr), 0)));
        if (::getgroups(static_cast<int>(groups.size()), groups.data()) < 0) groups.clear();
        std::string text = std::to_string(user_) + ':' + std::to_string(::getegid());
        for (const auto group : groups) text += ',' + std::to_string(group);
        return text;
    }

    FileStatus status(const Path& path) override {
        struct stat facts{};
        if (::lstat(path.text().c_str(), &facts) != 0) {
            return {errno == ENOENT || errno == ENOTDIR ? EntryKind::absent : EntryKind::unknown};
        }
        return {kind_of_mode(facts.st_mode),
                version_of(facts),
                static_cast<std::uint64_t>(facts.st_size),
                facts.st_nlink,
                (facts.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0,
                facts.st_uid == user_ && (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0};
    }

    bool is_readable(const Path& path) override { return ::access(path.text().c_str(), R_OK) == 0; }

    std::optional<DirectoryContent> list(const Path& directory) override {
        if (directory.text().size() > max_directory_length) return std::nullopt;
        const Descriptor opened(
            ::open(directory.text().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
        struct stat facts{};
        if (!opened || ::fstat(opened.get(), &facts) != 0) return std::nullopt;
        const mode_t enter = facts.st_uid == user_ ? S_IXUSR : S_IXGRP | S_IXOTH;
        if ((facts.st_mode & enter) != enter && ::faccessat(opened.get(), ".", X_OK, 0) != 0)
            return std::nullopt;
        DirectoryContent content{version_of(facts), has_reliable_times(opened.get(), facts.st_dev)};
        if (!read_entries(opened.get(), content.reliable_times, content.entries)) return std::nullopt;
        return content;
    }

    std::optional<std::string> link_text(const Path& link) override {
        std::array<char, PATH_MAX> buffer;
        const auto length = ::readlink(link.text().c_str(), buffer.data(), buffer.size());
        if (length <= 0) return std::nullopt;
        return std::string(buffer.data(), static_cast<std::size_t>(length));
    }

    bool read(const Path& file, const Sink& sink) override {
        const Descriptor opened = open_regular_file(file);
        if (!opened) return false;
        std::array<char, transfer_bytes> buffer;
        while (true) {
            const auto count = ::read(opened.get(), buffer.data(), buffer.size());
            if (count < 0 && errno == EINTR) continue;
            if (count <= 0) return count == 0;
            if (!sink({buffer.data(), static_cast<std::size_t>(count)})) return true;
        }
    }

    std::string read_part(const Path& file, std::uint64_t offset, std::size_t count) override {
        const Descriptor opened = open_regular_file(file);
        std::string bytes(count, '\0');
        const auto got = ::pread(opened.get(), bytes.data(), count, static_cast<off_t>(offset));
        bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
        return bytes;
    }

    void replace(const Path& file, std::span<const std::string_view> pieces) override {
        make_private_directories(file.parent());
        std::string temporary = file.text() + ".XXXXXX";
        const Descriptor opened(::mkostemp(temporary.data(), O_CLOEXEC));
        if (!opened) return;
        const bool written =
            std::ranges::all_of(pieces, [&](auto piece) { return write_piece(opened.get(), piece); });
        if (!written || ::rename(temporary.c_str(), file.text().c_str()) != 0) ::unlink(temporary.c_str());
    }

    void remove(const Path& file) override { ::unlink(file.text().c_str()); }

private:
    // Not overlayfs, whose lower layers can change under an unchanged directory, nor any remote one.
    bool has_reliable_times(int directory, dev_t device) {
        constexpr std::uint32_t zfs = 0x2fc12fc1;
        constexpr std::array<std::uint32_t, 6> reliable{EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,
                                                        F2FS_SUPER_MAGIC, TMPFS_MAGIC,     zfs};
        const std::scoped_lock lock(mutex_);
        const auto [entry, is_new] = reliable_devices_.try_emplace(device, false);
        if (is_new) {
            struct statfs system{};
            entry->second = ::fstatfs(directory, &system) == 0 &&
                            std::ranges::count(reliable, static_cast<std::uint32_t>(system.f_type)) > 0;
        }
        return entry->second;
    }

    uid_t user_ = ::geteuid();
    std::mutex mutex_;
    std::map<dev_t, bool> reliable_devices_;
};

}  // namespace

std::unique_ptr<Disk> make_host_disk() {
    return std::make_unique<PosixDisk>();
}

}  // namespace sbxc
