#include "backends/os/linux/mount_points.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "backends/os/launch.h"
#include "backends/os/linux/io.h"
#include "compiler/base/format.h"

namespace sbxc::os {

Descriptor made_directory(const Path& path, mode_t mode) {
    std::vector<std::string> missing;
    Path reached = path;
    Descriptor directory = open_without_links(reached, O_PATH | O_DIRECTORY);
    while (!directory) {
        if (errno != ENOENT || reached.is_root()) throw unusable_path(reached, errno);
        missing.emplace_back(reached.name());
        reached.ascend();
        directory = open_without_links(reached, O_PATH | O_DIRECTORY);
    }
    for (; !missing.empty(); missing.pop_back()) {
        reached = reached / missing.back();
        if (::mkdirat(directory.get(), missing.back().c_str(), mode) != 0 && errno != EEXIST)
            throw system_failure("create " + reached.text(), errno);
        Descriptor made = open_without_links(reached, O_PATH | O_DIRECTORY);
        if (!made) throw unusable_path(reached, errno);
        directory = std::move(made);
    }
    return directory;
}

void make_mount_point(const Path& path, bool is_directory, mode_t parents_mode) {
    const Descriptor parent = made_directory(path.parent(), parents_mode);
    const std::string name(path.name());
    const int result = is_directory ? ::mkdirat(parent.get(), name.c_str(), S_IRWXU)
                                    : ::mknodat(parent.get(), name.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0);
    if (result != 0 && errno != EEXIST) throw system_failure("create " + path.text(), errno);
}

bool mounts_a_directory(const Path& path, const Mount& rule) {
    if (!rule.shows_host()) return rule.kind != MountKind::hidden_file;
    struct stat status{};
    return ::stat(rule.source.value_or(path).text().c_str(), &status) != 0 || S_ISDIR(status.st_mode);
}

Error unusable_path(const Path& path, int error_number) {
    if (error_number != ELOOP) return system_failure("open " + path.text(), error_number, "compile again");
    return {errors::drift, formatted("{} now passes through a symbolic link", path.text()),
            "remove the link, or compile again if it belongs there"};
}

}  // namespace sbxc::os
