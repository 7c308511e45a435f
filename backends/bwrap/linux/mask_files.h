#pragma once

#include <map>
#include <optional>

#include "backends/bwrap/linux/mount_namespace.h"
#include "backends/os/launch.h"

namespace sbxc::bwrap {

// The regular files that sbxc mounts over hidden ones. They lie in a tmpfs inside the sandbox, which a
// read-only mount of itself covers: only sbxc, which opened it before that, can write there.
class MaskFiles {
public:
    static Path directory() { return Path::posix("/dev/.sbxc"); }
    // A search of the whole file system cannot list it, and so opens no mask by the way.
    static constexpr const char* directory_mode = "0300";

    MaskFiles(const LaunchRequest& request, MountNamespace& mount_namespace);
    MaskFiles(const MaskFiles&) = delete;
    MaskFiles& operator=(const MaskFiles&) = delete;
    ~MaskFiles();

    // Once the tmpfs is mounted, and before it is covered.
    [[nodiscard]] bool open();
    // What to mount over that path, as named inside. It is made at the first call, which may come while the
    // command runs. Nothing without the tmpfs.
    std::optional<Path> source_for(const Path& hidden);
    // The same in two steps, of which only the first needs to see the host.
    [[nodiscard]] StandIn stand_in_for(const Path& hidden) const { return request_.stand_in_for(hidden); }
    Path add(const Path& hidden, const StandIn& stand_in);

    // Once the mask at that path is mounted.
    void watch(const Path& hidden);
    // Tells the request which of the watched masks were opened.
    void report_opened() const;

private:
    const LaunchRequest& request_;
    MountNamespace& mount_namespace_;
    Descriptor directory_;
    std::map<Path, Path> sources_;
    Descriptor events_;
    std::map<int, Path> watched_;
};

}  // namespace sbxc::bwrap
