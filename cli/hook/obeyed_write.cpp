// What a command plants is found by a scan afterwards. A host's tool must be stopped before it writes, so the
// same scan runs here on the disk as it would then be.
#include "cli/hook/obeyed_write.h"

#include "backends/os/files.h"
#include "compiler/scan/fs/cached_file_system.h"
#include "compiler/scan/sensitive/scanner.h"

namespace sbxc::hook {
namespace {

// The host's disk, with one more empty file and the directories above it.
class DiskWithFile final : public Disk {
public:
    explicit DiskWithFile(Path file) : file_(std::move(file)) {}

    FileStatus status(const Path& path) override {
        FileStatus found = host_->status(path);
        if (found.kind == EntryKind::absent && path.contains(file_))
            found.kind = path == file_ ? EntryKind::file : EntryKind::directory;
        return found;
    }
    std::optional<DirectoryContent> list(const Path& directory) override {
        auto content = host_->list(directory);
        if (content && directory == file_.parent() && host_->status(file_).kind == EntryKind::absent)
            append_entry(content->entries, {file_.name(), EntryKind::file});
        return content;
    }
    // The cache must not learn of the file.
    void replace(const Path& /*file*/, std::span<const std::string_view> /*pieces*/) override {}
    void remove(const Path& /*file*/) override {}

    [[nodiscard]] Platform platform() const override { return host_->platform(); }
    SystemLayout layout(const Variables& environment) override { return host_->layout(environment); }
    Path current_directory() override { return host_->current_directory(); }
    std::int64_t now() override { return host_->now(); }
    std::string user() override { return host_->user(); }
    bool is_readable(const Path& path) override { return host_->is_readable(path); }
    std::optional<std::string> link_text(const Path& link) override { return host_->link_text(link); }
    bool read(const Path& file, const Sink& sink) override { return host_->read(file, sink); }
    std::string read_part(const Path& file, std::uint64_t offset, std::size_t count) override {
        return host_->read_part(file, offset, count);
    }
    Path listed_name(const Path& path) override { return host_->listed_name(path); }

private:
    std::unique_ptr<Disk> host_ = make_host_disk();
    Path file_;
};

}  // namespace

std::optional<std::string> rule_once_written(const Path& file, const ScanRules& rules,
                                             const Location& location) {
    Scanner scanner(std::make_unique<DiskWithFile>(file), os::environment(), {});
    scanner.find_sensitive(rules, location.home, location.workspace);
    const auto exists = [&](const Path& path) { return scanner.examine(path).kind != FileKind::absent; };
    for (Path at = file; lies_in(rules.trees, at) && !at.is_root(); at.ascend()) {
        if (const auto found = scanner.obeyed().find(at); found != scanner.obeyed().end())
            return found->second.rule;
        // Any file may be the last that makes this a git directory, whose config was written before.
        if (exists(at / "HEAD") && (exists(at / "objects") || exists(at / "commondir"))) return "git";
    }
    return std::nullopt;
}

}  // namespace sbxc::hook
