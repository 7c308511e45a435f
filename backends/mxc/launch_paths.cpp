#include "backends/mxc/launch_paths.h"

#include "backends/mxc/mxc.h"

namespace sbxc::mxc {

std::set<Path> lasting_directories(const Sandbox& lifted, const Path& workspace) {
    std::set<Path> lasting;
    for (const auto& [name, value] : lifted.environment) {
        if (name != "HOME" && name != "TMPDIR" && name != "TEMP") continue;
        const auto path = Path::parse(value, lifted.platform);
        const auto* entry = path && !workspace.contains(*path) ? lifted.files.governing(*path) : nullptr;
        if (entry != nullptr && entry->first == *path && entry->second.exposure == Exposure::write)
            lasting.insert(*path);
    }
    return lasting;
}

PathLists paths_after_drift(const Document& config, const Sandbox& now,
                            const std::function<bool(const Path&)>& exists) {
    const FileView before = lift(config, {}).files;
    PathLists lists = PathLists::read(Field(config), now.platform);
    for (const auto& [path, rule] : now.files.rules()) {
        const auto known = before.rules().find(path);
        const bool is_new = known == before.rules().end() || known->second != rule;
        const bool narrows =
            rule.hides() || (rule.shows_host() && listed_access(rule) <= before.access(path));
        if (is_new && narrows) lists.add(path, listed_access(rule));
    }
    for (const auto& generated : now.supplement.generated) {
        if (before.host_path(generated.first)) lists.add(generated.first, Access::none);
    }

    PathLists present;
    for (const auto& [path, access] : lists.entries()) {
        // Outside the grants, a denied path is how Linux gets an empty directory.
        const bool makes_scratch = now.platform == Platform::posix && !before.host_path(path.parent());
        const bool needed =
            access == Access::none ? makes_scratch : !lists.above(path) && now.files.rules().contains(path);
        if (needed || exists(path)) present.add(path, access);
    }
    return present;
}

}  // namespace sbxc::mxc
