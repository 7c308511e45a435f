#include "backends/bwrap/posix/late_guards.h"

#include <algorithm>

#include "backends/bwrap/posix/mounts.h"

namespace sbxc::bwrap {
namespace {

constexpr std::size_t worthwhile_guards = 2;

bool all_above_is_writable(const FileView& files, const Path& path) {
    for (const auto* above = files.governing_above(path); above != nullptr && above->second.shows_host();
         above = files.governing_above(above->first)) {
        if (above->second.exposure != Exposure::write) return false;
    }
    return true;
}

// Masks are made of the sandbox's own.
bool has_null_device(const FileView& files) {
    const auto* entry = files.governing(Path::posix("/dev/null"));
    return entry != nullptr && entry->first.text() == "/dev" && entry->second.exposure == Exposure::dev;
}

}  // namespace

std::set<Path> choose_late_guards(const Sandbox& sandbox) {
    const auto& files = sandbox.files;
    if (!has_null_device(files)) return {};
    // What bwrap mounts needs all that lies above it in place.
    std::set<Path> early;
    for (const auto& [path, file] : sandbox.supplement.generated) {
        if (const auto* entry = files.governing(path)) early.insert(entry->first);
    }
    const bool seals_trees = can_seal_trees();
    std::set<Path> late;
    for (auto entry = files.rules().rbegin(); entry != files.rules().rend(); ++entry) {
        const auto& [path, rule] = *entry;
        const bool can_be_made = rule.hides() || (rule.exposure == Exposure::read && seals_trees) ||
                                 (rule.exposure == Exposure::write && all_above_is_writable(files, path));
        if (can_be_made && files.is_guard(*entry) && !early.contains(path)) {
            late.insert(late.begin(), path);
        } else if (const auto* above = files.governing_above(path)) {
            early.insert(above->first);
        }
    }
    if (late.size() < worthwhile_guards) late.clear();
    return late;
}

bool mount_late_guards(const Interior& interior, const FileView& files, const std::set<Path>& guards) {
    return interior.succeeds_inside([&] {
        return std::ranges::all_of(
            guards, [&](const Path& guard) { return mount_over(guard, files.rules().at(guard).exposure); });
    });
}

}  // namespace sbxc::bwrap
