#include "backends/bwrap/posix/premount.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "backends/bwrap/posix/mounts.h"
#include "backends/host/posix/io.h"
#include "compiler/base/error.h"
#include "compiler/base/format.h"

namespace sbxc::bwrap {
namespace {

constexpr std::size_t worthwhile_guards = 16;

bool all_above_is_writable(const FileView& files, const Path& path) {
    for (const auto* above = files.governing_above(path); above != nullptr && above->second.shows_host();
         above = files.governing_above(above->first)) {
        if (above->second.exposure != Exposure::write) return false;
    }
    return true;
}

// Those that look the same inside when they are made on the host's paths, before the grants.
std::set<Path> premountable(const Sandbox& sandbox) {
    const auto& files = sandbox.files;
    std::vector<Path> renamed;
    for (const auto& [path, rule] : files.rules()) {
        if (rule.source) renamed.push_back(*rule.source);
    }
    const bool seals_trees = can_seal_trees();
    std::set<Path> paths;
    for (const auto& entry : files.rules()) {
        const Path& path = entry.first;
        const auto overlaps = [&](const Path& source) {
            return source.contains(path) || path.contains(source);
        };
        if (!files.is_guard(entry) || files.host_path(path.parent()) != path.parent() ||
            sandbox.supplement.generated.contains(path) || std::ranges::any_of(renamed, overlaps)) {
            continue;
        }
        const auto exposure = entry.second.exposure;
        const bool sealed = entry.second.hides() || (exposure == Exposure::read && seals_trees);
        if (exposure == Exposure::write ? all_above_is_writable(files, path)
                                        : sealed && files.paths_below(path).empty()) {
            paths.insert(path);
        }
    }
    return paths;
}

bool enter_own_user_namespace() {
    const auto user = formatted("{0} {0} 1", ::geteuid());
    const auto group = formatted("{0} {0} 1", ::getegid());
    return ::unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
           host::write_small_file("/proc/self/setgroups", "deny") &&
           host::write_small_file("/proc/self/uid_map", user) &&
           host::write_small_file("/proc/self/gid_map", group);
}

enum class Made : char { nothing, mounts, mounts_and_user };

Made mount_in_new_namespace(const FileView& files, const std::set<Path>& paths) {
    const bool privileged = ::unshare(CLONE_NEWNS) == 0;
    if (!privileged && !enter_own_user_namespace()) return Made::nothing;
    // Otherwise the masks would spread to the host.
    if (::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0 || ::chdir("/proc") != 0)
        return Made::nothing;
    for (const auto& path : paths) {
        if (!mount_over(path, files.rules().at(path).exposure)) return Made::nothing;
    }
    return privileged ? Made::mounts : Made::mounts_and_user;
}

Descriptor open_namespace(pid_t process, std::string_view kind) {
    return Descriptor(::open(formatted("/proc/{}/ns/{}", process, kind).c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

std::optional<Premounts> Premounts::make(const Sandbox& sandbox) {
    if (sandbox.files.rules().size() < 2 * worthwhile_guards) return std::nullopt;
    Premounts made{{}, {}, premountable(sandbox)};
    if (made.paths.size() < worthwhile_guards) return std::nullopt;

    host::Pipe answer = host::make_pipe();
    host::Pipe hold = host::make_pipe();
    const pid_t maker = ::fork();
    if (maker < 0) return std::nullopt;
    Made result = Made::nothing;
    if (maker == 0) {
        hold.write_end.reset();
        result = mount_in_new_namespace(sandbox.files, made.paths);
        // It stays until its namespaces have been opened.
        if (::write(answer.write_end.get(), &result, 1) == 1) host::read_all(hold.read_end.get(), 1);
        ::_exit(0);
    }
    answer.write_end.reset();
    if (host::retrying([&] { return ::read(answer.read_end.get(), &result, 1); }) == 1 &&
        result != Made::nothing) {
        if (result == Made::mounts_and_user) made.user_namespace = open_namespace(maker, "user");
        if (result == Made::mounts || made.user_namespace)
            made.mount_namespace = open_namespace(maker, "mnt");
    }
    hold.write_end.reset();
    host::retrying([&] { return ::waitpid(maker, nullptr, 0); });
    if (!made.mount_namespace) return std::nullopt;
    return made;
}

void Premounts::enter() const {
    if ((user_namespace && ::setns(user_namespace.get(), CLONE_NEWUSER) != 0) ||
        ::setns(mount_namespace.get(), CLONE_NEWNS) != 0) {
        throw system_failure("enter the namespace that holds the masks", errno);
    }
}

}  // namespace sbxc::bwrap
