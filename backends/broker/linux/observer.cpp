#include "backends/broker/linux/observer.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>

#include "backends/broker/linux/filtered_calls.h"
#include "backends/os/linux/io.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/text.h"

namespace sbxc::broker {
namespace {

using denials::OtherAccess;

constexpr int max_nested_scripts = 5;  // the kernel follows no longer chain of #! lines

std::string program_of(pid_t thread) {
    std::array<char, PATH_MAX> text{};
    if (::readlink(formatted("/proc/{}/exe", thread).c_str(), text.data(), text.size() - 1) < 0) return {};
    const std::string name(split(text.data(), '/').back());
    return name == "bwrap" ? "" : name;
}

// These lock the index only to refresh it, and go on if they cannot.
bool takes_optional_lock(pid_t thread, const Path& path) {
    if (path.name() != "index.lock") return false;
    const std::string line = os::read_small_file(formatted("/proc/{}/cmdline", thread)).value_or("");
    return std::ranges::any_of(split(line, '\0'), [](std::string_view word) {
        return word == "status" || word == "diff" || word == "describe";
    });
}

bool host_has_listener(std::uint16_t port) {
    const std::string local = to_upper(formatted(":{:04x}", port));
    for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
        const Descriptor file(::open(table, O_RDONLY | O_CLOEXEC));
        const std::string text = os::read_all(file.get(), limits::mebibyte).value_or("");
        for (const auto line : split(text, '\n')) {
            const auto fields = split(trim(line), ' ');
            if (fields.size() > 3 && fields[1].ends_with(local) && fields[3] == "0A") return true;
        }
    }
    return false;
}

bool is_of_the_kernel(std::string_view path) {
    return path.starts_with("/proc/") || path == "/proc" || path.starts_with("/dev/fd") ||
           path.starts_with("/dev/std");
}

}  // namespace

Observer::Observer(denials::AccessLog& log, const Sandbox& sandbox, const Descriptor& root)
    : log_(log), sandbox_(sandbox), root_(root) {
    log_.has_broker = true;
}

void Observer::see(const FileCall& call) {
    if (call.address) see_address(call, *call.address);
    if (call.action == Action::user_namespace) {
        log_.add({OtherAccess::Kind::user_namespace, call.number == SYS_clone ? "clone" : "unshare",
                  program_of(call.thread)});
    } else if (call.action == Action::filtered) {
        const auto* filtered = std::ranges::find(filtered_calls, long{call.number}, &FilteredCall::number);
        log_.add({OtherAccess::Kind::filtered_call, filtered->name, program_of(call.thread)});
    }
    if (call.source) see_file(call, call.action == Action::rename ? Kind::remove : Kind::read, *call.source);
    if (!call.target) return;
    Kind kind = Kind::create;
    if (call.action == Action::look || (call.flags & O_PATH) != 0) {
        kind = Kind::look;
    } else if (call.action == Action::read) {
        kind = (call.flags & O_DIRECTORY) != 0 ? Kind::list : Kind::read;
    } else if (call.action == Action::truncate || call.action == Action::change ||
               (call.action == Action::open && (call.flags & O_CREAT) == 0)) {
        kind = Kind::write;
    }
    if (call.action == Action::execute) kind = Kind::execute;
    if (call.action == Action::connect) kind = Kind::connect;
    if (call.action == Action::make_directory) kind = Kind::make_directory;
    if (call.action == Action::remove) kind = Kind::remove;
    see_file(call, kind, *call.target);
}

void Observer::see_done(const FileCall& call) {
    for (const auto& path : {call.source, call.target}) {
        if (path) log_.done_by_broker.insert(*path);
    }
}

void Observer::see_file(const FileCall& call, Kind kind, const Path& path, int scripts_before) {
    if (is_of_the_kernel(path.text())) return;
    if (log_.scope == denials::AccessLog::Scope::writes) {
        const auto* mount = sandbox_.files.mount_for(path);
        if (kind < Kind::write || (mount != nullptr && mount->second.kind != MountKind::read)) return;
    }
    const std::string key{static_cast<char>(kind), call.follows_link ? 'f' : 'n'};
    const auto known = positions_.find(key + path.text());
    if (known != positions_.end()) {
        log_.files[known->second].order = log_.next_order();
        log_.files[known->second].thread = call.thread;
        return;
    }
    if (!log_.has_room_for_file() || (kind == Kind::create && takes_optional_lock(call.thread, path))) return;
    denials::FileAccess access{.kind = kind, .path = path, .thread = call.thread, .order = log_.next_order()};
    examine(access, call);
    const bool may_be_script = kind == Kind::execute && access.found;
    positions_.emplace(key + path.text(), log_.files.size());
    log_.files.push_back(std::move(access));
    log_.path_bytes += path.text().size();
    if (may_be_script && scripts_before < max_nested_scripts) see_interpreter(call, path, scripts_before);
}

Descriptor Observer::open_inside(const Path& path, int flags) const {
    const open_how how{static_cast<std::uint64_t>(flags | O_CLOEXEC), 0, RESOLVE_IN_ROOT};
    return Descriptor(
        static_cast<int>(::syscall(SYS_openat2, root_.get(), path.text().c_str(), &how, sizeof how)));
}

void Observer::examine(denials::FileAccess& access, const FileCall& call) const {
    const Path& path = access.path;
    const auto host_permits = [](const Path& place, int mode) {
        return ::access(place.text().c_str(), mode) == 0;
    };
    const bool follows = call.follows_link && (call.flags & O_NOFOLLOW) == 0 && access.kind != Kind::remove;
    // Any other error, as at a link into /proc, says nothing of the sandbox.
    access.found = open_inside(path, O_PATH | (follows ? 0 : O_NOFOLLOW)) || errno != ENOENT;
    if (access.found && access.kind == Kind::create && call.action == FileCall::Action::open)
        access.kind = Kind::write;
    access.has_parent = access.makes() && (access.found || open_inside(path.parent(), O_PATH));

    if (!access.changes()) {
        const auto* mount =
            access.found && access.kind != Kind::look ? sandbox_.files.mount_for(path) : nullptr;
        const bool is_not_the_hosts =
            mount == nullptr ? access.kind == Kind::list : !mount->second.shows_host();
        access.on_host = (!access.found || is_not_the_hosts) && host_permits(path, F_OK);
    } else if ((!access.found && !access.has_parent) || sandbox_.files.access(path) != Access::write) {
        const bool exists = host_permits(path, F_OK);
        if (access.kind == Kind::write || (access.kind == Kind::create && exists && !access.found)) {
            access.on_host = host_permits(path, W_OK);
        } else if (access.kind == Kind::create || exists == (access.kind == Kind::remove)) {
            access.on_host = host_permits(path.parent(), W_OK);
        }
    }
    if (access.on_host) access.program = program_of(call.thread);
}

// The kernel opens it without a system call.
void Observer::see_interpreter(const FileCall& call, const Path& script, int scripts_before) {
    const Descriptor file = open_inside(script, O_PATH);
    struct stat status{};
    if (::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    const Descriptor opened(
        ::open(formatted("/proc/self/fd/{}", file.get()).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    std::array<char, 256> start{};
    if (::read(opened.get(), start.data(), start.size() - 1) < 2 ||
        !std::string_view(start.data()).starts_with("#!"))
        return;
    const std::string_view line = trim(&start[2]);
    if (const auto interpreter = Path::parse(line.substr(0, line.find_first_of(" \t\n")), Platform::posix))
        see_file(call, Kind::execute, *interpreter, scripts_before + 1);
}

void Observer::see_address(const FileCall& call, const Destination& address) {
    constexpr std::uint16_t name_service = 53;
    const Network& network = sandbox_.network;
    if (network.mode == NetworkMode::host || log_.scope != denials::AccessLog::Scope::all ||
        address.port == 0)
        return;
    if (call.action != FileCall::Action::connect) {
        log_.own_ports.insert(address.port);
        return;
    }
    const auto add = [&](OtherAccess::Kind kind, std::string subject) {
        log_.add({kind, std::move(subject), program_of(call.thread)});
    };
    const bool is_local = address.host == "127.0.0.1" || address.host == "[::1]" || address.host == "0.0.0.0";
    if (address.port == name_service) {
        add(OtherAccess::Kind::name_lookup, {});
    } else if (!is_local) {
        if (!address.host.starts_with("127.")) add(OtherAccess::Kind::direct, address.text());
    } else if (network.uses_proxy() && address.port == proxy_port(network)) {
        log_.set_proxy_client(program_of(call.thread));
    } else if (network.ports.contains(address.port)) {
        add(OtherAccess::Kind::allowed_port, address.text());
    } else if (!log_.own_ports.contains(address.port)) {
        if (!host_listens_.contains(address.port))
            host_listens_[address.port] = host_has_listener(address.port);
        if (host_listens_[address.port]) add(OtherAccess::Kind::host_port, std::to_string(address.port));
    }
}

}  // namespace sbxc::broker
