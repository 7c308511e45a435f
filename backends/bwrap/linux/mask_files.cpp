#include "backends/bwrap/linux/mask_files.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include "backends/os/linux/io.h"
#include "compiler/base/format.h"

namespace sbxc::bwrap {

MaskFiles::MaskFiles(const LaunchRequest& request, MountNamespace& mount_namespace)
    : request_(request), mount_namespace_(mount_namespace) {}

MaskFiles::~MaskFiles() {
    if (events_) os::close_in_background(std::move(events_));
}

bool MaskFiles::open() {
    if (!mount_namespace_.open_root()) return false;
    directory_.reset(
        ::openat(mount_namespace_.root().get(), ("." + directory().text()).c_str(), O_PATH | O_CLOEXEC));
    return static_cast<bool>(directory_);
}

std::optional<Path> MaskFiles::source_for(const Path& hidden) {
    if (!directory_) return std::nullopt;
    if (const auto made = sources_.find(hidden); made != sources_.end()) return made->second;
    return add(hidden, stand_in_for(hidden));
}

Path MaskFiles::add(const Path& hidden, const StandIn& stand_in) {
    const std::string name = std::to_string(sources_.size());
    const Descriptor file(
        ::openat(directory_.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0));
    if (!file || !os::write_all(file.get(), stand_in.content) ||
        ::fchmod(file.get(), stand_in.readable ? 0444 : 0) != 0) {
        throw system_failure("make the mask of " + hidden.text(), errno);
    }
    return sources_.emplace(hidden, directory() / name).first->second;
}

// Where the user has no inotify instance or watch left, only the note is lost.
void MaskFiles::watch(const Path& hidden) {
    if (!mount_namespace_.open_root()) return;
    if (!events_) events_.reset(::inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
    const auto source = sources_.find(hidden);
    const std::string name =
        source == sources_.end()
            ? formatted("/proc/self/fd/{}{}", mount_namespace_.root().get(), hidden.text())
            : formatted("/proc/self/fd/{}/{}", directory_.get(), source->second.name());
    // A mask that bwrap has made may be /dev/null, which every process opens.
    struct stat status{};
    if (source == sources_.end() && (::lstat(name.c_str(), &status) != 0 || !S_ISREG(status.st_mode))) return;
    watched_.emplace(::inotify_add_watch(events_.get(), name.c_str(), IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW),
                     hidden);
}

void MaskFiles::report_opened() const {
    for (inotify_event event{}; ::read(events_.get(), &event, sizeof event) > 0;) {
        if ((event.mask & IN_OPEN) != 0) request_.mask_opened(watched_.at(event.wd));
    }
}

}  // namespace sbxc::bwrap
