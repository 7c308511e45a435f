#include "backends/broker/linux/running_sandbox.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "backends/os/files.h"

namespace sbxc::broker {

RunningSandbox::RunningSandbox(const LaunchRequest& launch, Sandbox& live)
    : request(launch), sandbox(live), planted(*launch.planted), name_(os::random_hex(8)) {}

Path RunningSandbox::new_file() {
    const Path directory = holder().private_directory(name_);
    if (!has_files_) os::make_private_directories(directory);
    has_files_ = true;
    // Not a count, which a process that recovers would start again.
    return directory / os::random_hex(8);
}

void RunningSandbox::remove_files() const {
    if (holder().is_usable()) os::remove_tree(holder().private_directory(name_));
}

bool RunningSandbox::shows(const Path& inside, const Path& file) const {
    struct stat seen{};
    struct stat meant{};
    return ::fstatat(root.get(), ("." + inside.text()).c_str(), &seen, AT_SYMLINK_NOFOLLOW) == 0 &&
           ::lstat(file.text().c_str(), &meant) == 0 && seen.st_dev == meant.st_dev &&
           seen.st_ino == meant.st_ino;
}

bool RunningSandbox::has_directory(const Path& inside) const {
    struct stat seen{};
    return ::fstatat(root.get(), ("." + inside.text()).c_str(), &seen, 0) == 0 && S_ISDIR(seen.st_mode);
}

void RunningSandbox::note(const std::string& text) {
    constexpr std::size_t max_notes = 20;
    if (noted_.size() < max_notes && noted_.insert(text).second) request.note(text);
}

}  // namespace sbxc::broker
