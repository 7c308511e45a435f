#include "backends/bwrap/linux/deferred_mounts.h"

#include <fcntl.h>
#include <sched.h>

#include <algorithm>

#include "backends/bwrap/linux/mounts.h"
#include "backends/os/linux/io.h"
#include "backends/os/linux/mount_points.h"
#include "backends/os/linux/read_only_files.h"

namespace sbxc::bwrap {
namespace {

bool all_above_is_writable(const MountTable& files, const Path& path) {
    for (const auto* above = files.mount_above(path); above != nullptr && above->second.shows_host();
         above = files.mount_above(above->first)) {
        if (above->second.kind != MountKind::write) return false;
    }
    return true;
}

// Masks are made of the sandbox's own.
bool has_null_device(const MountTable& files) {
    const auto* entry = files.mount_for(Path::posix("/dev/null"));
    return entry != nullptr && entry->first.text() == "/dev" && entry->second.kind == MountKind::dev;
}

// Each parent gets the mode that bwrap would give it.
constexpr mode_t open_parents = 0755;
constexpr mode_t private_parents = 0700;

bool add_link(const Path& path, const std::string& target) {
    const Descriptor parent = os::made_directory(path.parent(), private_parents);
    return ::symlinkat(target.c_str(), parent.get(), std::string(path.name()).c_str()) == 0;
}

bool write_generated(const Path& path, const GeneratedFile& file) {
    const Descriptor parent = os::made_directory(path.parent(), open_parents);
    const Descriptor made(::openat(parent.get(), std::string(path.name()).c_str(),
                                   O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file.executable ? 0555 : 0444));
    return made && os::write_all(made.get(), file.content);
}

}  // namespace

std::optional<DeferredMounts::Method> DeferredMounts::method_for(const MountTable& files,
                                                                 const MountTable::Entry& entry,
                                                                 bool copies_trees) {
    const auto& [path, rule] = entry;
    if (files.is_overmount(entry)) {
        const bool keeps_access = rule.kind == MountKind::write && all_above_is_writable(files, path);
        if (rule.hides() || keeps_access || (rule.kind == MountKind::read && copies_trees))
            return Method::overmount;
    }
    const bool binds = rule.kind == MountKind::read || rule.kind == MountKind::write;
    const bool is_own = rule.kind == MountKind::scratch || rule.kind == MountKind::link ||
                        (rule.kind == MountKind::dev && path.text() == "/dev");
    if (!(binds || is_own) || !copies_trees || path.is_root()) return std::nullopt;
    const auto* above = files.mount_above(path);
    if (above != nullptr && above->second.shows_host())
        return binds || rule.kind == MountKind::scratch ? std::optional(Method::on_host) : std::nullopt;
    if (above != nullptr && above->second.kind != MountKind::scratch) return std::nullopt;
    return rule.kind != MountKind::link && os::mounts_a_directory(path, rule) ? Method::on_directory
                                                                              : Method::on_file;
}

DeferredMounts::DeferredMounts(const Sandbox& sandbox, bool has_terminal) {
    const auto& files = sandbox.files;
    const LaunchOptions& options = sandbox.launch_options;
    if (!has_null_device(files)) return;
    has_mask_files_ = true;
    const bool copies_trees = has_mount_setattr();
    seals_root_ = copies_trees && !files.rules().contains(Path());
    // With the host's network, each process's `net` directory is the host's too.
    seals_proc_ = os::is_root() && sandbox.network.mode != NetworkMode::host;

    std::set<Path> early = options.copied;
    if (has_terminal) early.insert(Path::posix("/dev"));
    if (const auto* entry = files.mount_for(own_directory())) early.insert(entry->first);
    for (const auto& [path, file] : options.generated) {
        if (const auto* entry = files.mount_for(path)) {
            early.insert(entry->first);
        } else if (seals_root_) {
            generated_.insert(path);
        }
    }
    for (auto entry = files.rules().rbegin(); entry != files.rules().rend(); ++entry) {
        const auto& [path, rule] = *entry;
        const bool is_sized =
            options.limits.temp_size && (rule.kind == MountKind::scratch || rule.kind == MountKind::dev);
        if (const auto method =
                early.contains(path) || is_sized ? std::nullopt : method_for(files, *entry, copies_trees)) {
            methods_.emplace_hint(methods_.begin(), path, *method);
        } else if (const auto* above = files.mount_above(path)) {
            early.insert(above->first);  // what bwrap mounts needs all that lies above it in place
        }
    }
}

// Only a namespace of one's own can be copied from, and the sandbox's has lost sight of the host.
bool DeferredMounts::copy_sources(const MountTable& files, std::map<Path, Descriptor>& copies) const {
    const auto copy = [&copies](const Path& path, const Path& source, MountKind kind) {
        return (!copies.empty() || ::unshare(CLONE_NEWNS) == 0) &&
               copies.emplace(path, copy_tree(source, kind)).first->second;
    };
    const auto copy_device = [&copy](std::string_view name) {
        return copy(Path::posix(name), Path::posix(name), MountKind::device);
    };
    const auto copy_grant = [&](const auto& late) {
        const Mount& rule = files.rules().at(late.first);
        return late.second == Method::overmount || !rule.shows_host() ||
               copy(late.first, rule.source.value_or(late.first), rule.kind);
    };
    return std::ranges::all_of(methods_, copy_grant) &&
           (!makes_dev() || std::ranges::all_of(os::minimal_devices, copy_device));
}

bool DeferredMounts::make_one(const MountTable::Entry& entry, Method method,
                              const std::map<Path, Descriptor>& copies, MaskFiles& masks) {
    const auto& [path, rule] = entry;
    if (method == Method::overmount) {
        const auto stand_in = rule.kind == MountKind::hidden_file ? masks.source_for(path) : std::nullopt;
        // The host may have removed it since the scan. If it comes back, the mount watcher covers it.
        return mount_over(path, rule.kind, stand_in) ||
               (!os::open_without_links(path, O_PATH) && errno == ENOENT);
    }
    if (rule.kind == MountKind::link) return add_link(path, rule.link_target);
    if (method != Method::on_host)
        os::make_mount_point(path, method == Method::on_directory,
                             rule.kind == MountKind::scratch ? open_parents : private_parents);
    if (rule.kind == MountKind::scratch) return mount_tmpfs(path, "0755");
    if (rule.kind != MountKind::dev) return attach_tree(copies.at(path), path);
    return mount_minimal_dev(copies) && ::mkdir(MaskFiles::directory().text().c_str(), S_IRWXU) == 0 &&
           mount_tmpfs(MaskFiles::directory(), MaskFiles::directory_mode);
}

bool DeferredMounts::make(const MountNamespace& mount_namespace, const Sandbox& sandbox,
                          MaskFiles& masks) const {
    const MountTable& files = sandbox.files;
    std::map<Path, StandIn> stand_ins;
    for (const auto& [path, method] : methods_) {
        if (files.rules().at(path).kind == MountKind::hidden_file)
            stand_ins.emplace(path, masks.stand_in_for(path));
    }
    return mount_namespace.run_in_userns([&] {
        std::map<Path, Descriptor> copies;
        if (!copy_sources(files, copies) || !mount_namespace.enter()) return false;
        ::umask(0);
        const auto make_at = [&](const Path& path) {
            return make_one(*files.rules().find(path), methods_.at(path), copies, masks);
        };
        // It comes first, since every mask is made of a file in it.
        const Path dev = Path::posix("/dev");
        if ((makes_dev() && !make_at(dev)) || !masks.open()) return false;
        for (const auto& [path, stand_in] : stand_ins) masks.add(path, stand_in);

        const auto seal_proc = [](const MountTable::Entry& entry) {
            return entry.second.kind != MountKind::proc || seal_global_entries(entry.first);
        };
        const auto make_other = [&](const auto& late) { return late.first == dev || make_at(late.first); };
        const auto write = [&sandbox](const Path& path) {
            return write_generated(path, sandbox.launch_options.generated.at(path));
        };
        return mount_over(MaskFiles::directory(), MountKind::read) &&
               (!seals_proc_ || std::ranges::all_of(files.rules(), seal_proc)) &&
               std::ranges::all_of(methods_, make_other) && std::ranges::all_of(generated_, write) &&
               (!seals_root_ || seal_root());
    });
}

bool mount_copy(const MountNamespace& mount_namespace, const Path& path, const Path& source,
                const std::vector<Path>& kept) {
    return mount_namespace.run_in_userns([&] {
        const Descriptor copy =
            ::unshare(CLONE_NEWNS) == 0 ? copy_tree(source, MountKind::read) : Descriptor();
        if (!copy || !mount_namespace.enter()) return false;
        std::map<Path, Descriptor> present;
        for (const auto& each : kept) {
            if (!present.emplace(each, copy_tree(each, MountKind::read)).first->second) return false;
        }
        if (!attach_tree(copy, path)) return rewrite_nameless_file(path, copy);
        return std::ranges::all_of(present,
                                   [](const auto& each) { return attach_tree(each.second, each.first); });
    });
}

}  // namespace sbxc::bwrap
