#include "backends/bwrap/posix/mount_points.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <climits>

#include "backends/host/launch.h"
#include "backends/host/posix/io.h"
#include "compiler/base/format.h"

namespace sbxc::bwrap {
namespace {

Descriptor made_directory(const Path& path) {
    if (Descriptor existing = host::open_without_links(path, O_PATH | O_DIRECTORY)) return existing;
    if (errno != ENOENT) throw unusable_path(path, errno);
    const Descriptor parent = made_directory(path.parent());
    if (::mkdirat(parent.get(), std::string(path.name()).c_str(), S_IRWXU) != 0 && errno != EEXIST)
        throw system_failure("create " + path.text(), errno);
    Descriptor made = host::open_without_links(path, O_PATH | O_DIRECTORY);
    if (!made) throw unusable_path(path, errno);
    return made;
}

void make_file(const Path& path) {
    const Descriptor parent = made_directory(path.parent());
    if (::mknodat(parent.get(), std::string(path.name()).c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0 &&
        errno != EEXIST)
        throw system_failure("create " + path.text(), errno);
}

// One that is there already is the sandbox's own, and leads only to what the sandbox shows.
void make_link(const Path& path, const std::string& target) {
    const Descriptor parent = made_directory(path.parent());
    const std::string name(path.name());
    std::array<char, PATH_MAX> old{};
    if (::readlinkat(parent.get(), name.c_str(), old.data(), old.size() - 1) > 0 && target != old.data())
        ::unlinkat(parent.get(), name.c_str(), 0);
    if (::symlinkat(target.c_str(), parent.get(), name.c_str()) != 0 && errno != EEXIST)
        throw system_failure("create " + path.text(), errno);
}

bool needs_directory(const Path& path, const FileRule& rule) {
    if (!rule.shows_host()) return rule.exposure != Exposure::hidden_file;
    struct stat status{};
    return ::stat(rule.source.value_or(path).text().c_str(), &status) != 0 || S_ISDIR(status.st_mode);
}

// False if the rule is not to be given to bwrap.
bool prepare(const FileView& files, const FileView::Entry& entry) {
    const auto& [path, rule] = entry;
    const auto* above = files.governing_above(path);
    if (above == nullptr || !above->second.shows_host()) {
        if (rule.exposure == Exposure::write && rule.source) made_directory(*rule.source);
        return true;
    }
    const Path point = above->second.source.value_or(above->first) / path.below(above->first);
    const bool in_lasting_directory = above->second.source && above->second.exposure == Exposure::write;
    if (rule.exposure == Exposure::link) {
        if (in_lasting_directory) make_link(point, rule.link_target);
        return false;
    }
    if (rule.exposure == Exposure::write && rule.source && !files.is_guard(entry))
        made_directory(*rule.source);
    if (host::open_without_links(point, O_PATH)) return true;
    if (errno == ENOENT && files.is_guard(entry)) return false;
    if (errno != ENOENT || !in_lasting_directory) throw unusable_path(point, errno);
    if (needs_directory(path, rule)) {
        made_directory(point);
    } else {
        make_file(point);
    }
    return true;
}

}  // namespace

void prepare_mount_points(Sandbox& sandbox) {
    std::vector<Path> dropped;
    for (const auto& entry : sandbox.files.rules()) {
        const bool lies_in_dropped = !dropped.empty() && dropped.back().contains(entry.first);
        if (lies_in_dropped || !prepare(sandbox.files, entry)) dropped.push_back(entry.first);
    }
    for (const auto& path : dropped) {
        sandbox.files.erase(path);
        sandbox.supplement.generated.erase(path);
    }
    for (const auto& [path, file] : sandbox.supplement.generated) {
        const auto point = sandbox.files.host_path(path);
        if (point && !host::open_without_links(*point, O_PATH)) throw unusable_path(*point, errno);
    }
}

Error unusable_path(const Path& path, int error_number) {
    if (error_number != ELOOP) return system_failure("open " + path.text(), error_number, "compile again");
    return {errors::drift, formatted("{} now passes through a symbolic link", path.text()),
            "remove the link, or compile again if it belongs there"};
}

}  // namespace sbxc::bwrap
