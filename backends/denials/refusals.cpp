#include "backends/denials/refusals.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/glob/pattern_set.h"
#include "compiler/model/host_rule.h"
#include "compiler/scan/fs/cached_file_system.h"
#include "compiler/scan/sensitive/secret_names.h"

namespace sbxc::denials {
namespace {

using Key = PolicyGrant::Key;

constexpr auto shared_in_root = spellings("bin", "boot", "dev", "etc", "home", "lib", "media", "mnt", "opt",
                                          "proc", "root", "run", "sbin", "srv", "sys", "tmp", "usr", "var",
                                          "var/lib", "var/log", "var/run", "var/tmp", "run/user", "dev/shm");
constexpr auto shared_in_home = spellings(".cache", ".config", ".local", ".local/share", ".local/state",
                                          ".var", "snap", "Desktop", "Documents", "Downloads");
constexpr auto system_trees = spellings("bin", "boot", "etc", "lib", "lib32", "lib64", "libx32", "nix", "opt",
                                        "run", "sbin", "snap", "sys", "usr", "var/lib", "var/spool");
// Programs outside take their code or their settings from these, and from every dot directory of a home but
// those for data.
constexpr auto obeyed_in_home =
    spellings(".local/share/applications", ".local/share/systemd", ".local/share/bash-completion", "bin");
constexpr auto data_in_home = spellings(".cache", ".local/share", ".local/state");
constexpr int settings_depth = 3;  // as of ~/.config/gh/hosts.yml
// Each of these servers runs programs on the host, signs for the user, or sees the screen and the keyboard.
constexpr auto powerful_sockets = spellings(
    "docker", "podman", "containerd", "crio", "buildkit", "lxd", "incus", "libvirt", "snapd", "dbus",
    "systemd", "x11", "ice-unix", "wayland", "ssh", "agent", "gpg", "keyring", "tmux", "screen", "zellij",
    "vscode", "nvim", "emacs", "kitty", "tailscale", "nix", "pulse", "pipewire", "/run/user/");
constexpr auto powerful_ports =
    spellings("22", "2375", "2376", "5037", "5900", "6000", "6443", "9222", "9229", "10250");
constexpr auto ordinary_devices = spellings("dri", "nvidia", "kfd", "dxg", "accel", "kvm", "fuse", "snd",
                                            "video", "ttyUSB", "ttyACM", "net/tun");

bool lies_below_any(const Path& path, const Path& base, std::span<const std::string_view> names) {
    return std::ranges::any_of(names, [&](std::string_view name) { return (base / name).contains(path); });
}

std::string against_host(const std::string& rule) {
    const auto destination = Destination::parse(rule, 443);
    const std::string host = destination ? destination->host : rule;
    const auto address = Address::parse(host);
    if (host == "metadata" || host.starts_with("metadata.") || host == "100.100.100.200" ||
        contains(host, "fd00:ec2:") || (address && classify(*address) == AddressClass::link_local)) {
        return "a cloud's metadata service gives out credentials";
    }
    const bool is_elsewhere = !address || classify(*address) == AddressClass::global ||
                              classify(*address) == AddressClass::private_use ||
                              classify(*address) == AddressClass::shared;
    return is_elsewhere ? "" : "that address is the host's own network";
}

}  // namespace

Refusals::Refusals(const Variables& environment, Path home, Path workspace, ScanRules rules)
    : scanner_(environment, {.cache = false}),
      home_(std::move(home)),
      workspace_(std::move(workspace)),
      rules_(std::move(rules)) {
    const auto add_real = [this](std::set<Path>& paths, const std::optional<Path>& path) {
        if (path) paths.insert(scanner_.examine(*path).target.value_or(*path));
    };
    const UserDirectories own = user_directories(environment, home_);
    for (const auto& directory : {own.config, own.state, own.cache}) add_real(own_directories_, directory);
    const std::string search_path = find_variable(environment, "PATH", home_.platform()).value_or("");
    for (const auto entry : split(search_path, ':'))
        add_real(search_path_, Path::parse(entry, home_.platform()));
    for (const char* name : {"SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"})
        add_real(agent_sockets_, path_variable(environment, name, home_.platform()));
}

std::string Refusals::against(const PolicyGrant& grant) {
    if (printable(grant.value) != grant.value) return "its name is not plain text";
    if (grant.key == Key::reveal) return "it is a secret";
    if (grant.key == Key::host || grant.key == Key::address) return against_host(grant.value);
    if (grant.key == Key::port && std::ranges::count(powerful_ports, grant.value) > 0)
        return "the usual server on that port gives control of the host";
    if (!grant.has_path()) return {};
    const Path path = Path::posix(grant.value);
    const auto real = scanner_.examine(path).target;
    const std::string refusal = real ? against_path(grant.key, *real) : "";
    return refusal.empty() ? against_path(grant.key, path) : refusal;
}

bool Refusals::is_too_wide(const Path& directory) const {
    const auto is_one_of = [&directory](const Path& base, std::span<const std::string_view> names) {
        return std::ranges::any_of(names, [&](std::string_view name) { return base / name == directory; });
    };
    const std::string parent = directory.parent().text();
    return directory.contains(home_) || (directory.contains(workspace_) && directory != workspace_) ||
           parent == "/home" || parent == "/run/user" || is_one_of(Path(), shared_in_root) ||
           is_one_of(home_, shared_in_home);
}

// A directory needs no search: the secrets in it get their masks once it is granted.
std::optional<std::string> Refusals::secret_rule(const Path& real) {
    if (const auto pattern = matching_pattern(rules_.deny, real)) return "denied by " + *pattern;
    if (lies_in(own_directories_, real)) return "sbxc's own";
    if (auto rule = certain_secret_rule(real.text())) return rule;
    // No mask would cover it under its other name.
    for (const auto& [link, target] : linked_settings()) {
        if (!target.contains(real) && !real.contains(target)) continue;
        const Path known_as = target.contains(real) ? link / real.below(target) : link;
        if (const auto rule = certain_secret_rule(known_as.text()))
            return formatted("{}, as {}", *rule, with_tilde(known_as.text(), home_));
    }
    if (scanner_.examine(real).kind != FileKind::file) return std::nullopt;
    const auto secrets = scanner_.find_sensitive({{real}, {}, {}, GitLevel::none}, home_).secrets;
    const auto found = std::ranges::find_if(secrets, [&real](const auto& entry) {
        return entry.first.contains(real) && entry.second.rule != "hard-link";
    });
    return found == secrets.end() ? std::nullopt : std::optional(found->second.rule);
}

std::string Refusals::against_path(Key key, const Path& path) {
    if (key == Key::device) {
        const auto is_ordinary = [&path](std::string_view name) {
            return path.text().starts_with(formatted("/dev/{}", name));
        };
        return std::ranges::any_of(ordinary_devices, is_ordinary)
                   ? ""
                   : "such a device can give control of the host";
    }
    if (key == Key::socket) {
        // The names of the directories above the user's own say nothing of the server.
        const std::string name = to_lower(home_.contains(path) ? path.below(home_) : path.text());
        const auto is_named = [&name](std::string_view word) { return contains(name, word); };
        if (lies_in(agent_sockets_, path) || std::ranges::any_of(powerful_sockets, is_named))
            return "that socket gives control of the host";
    }
    if (is_too_wide(path)) return with_tilde(path.text(), home_) + " is too wide a grant";
    if (const auto rule = secret_rule(path)) return formatted("it is a secret ({})", *rule);
    return key == Key::write ? against_write(path) : "";
}

std::string Refusals::against_write(const Path& path) {
    if (workspace_.contains(path) && !is_obeyed(path)) return {};
    const bool is_in_search_path = std::ranges::any_of(search_path_, [&path](const Path& directory) {
        return directory.contains(path) || path.contains(directory);
    });
    const bool is_linked_setting = std::ranges::any_of(linked_settings(), [&path](const auto& link) {
        return link.second.contains(path) || path.contains(link.second);
    });
    if (is_in_search_path || is_setting_in_a_home(path) || is_linked_setting || is_obeyed(path))
        return "programs outside the sandbox run or obey what is there";
    return !home_.contains(path) && lies_below_any(path, Path(), system_trees) ? "it is part of the system"
                                                                               : "";
}

bool Refusals::is_setting_in_a_home(const Path& path) const {
    for (Path at = path; !at.is_root(); at.ascend()) {
        const Path home = at.parent();
        if (home != home_ && home.text() != "/root" && home.parent().text() != "/home") continue;
        if (lies_below_any(path, home, obeyed_in_home) ||
            (at.name().starts_with('.') && !lies_below_any(path, home, data_in_home)))
            return true;
    }
    return false;
}

// The links among the home's dot files, each with its real target: people keep such files in a repository.
const std::map<Path, Path>& Refusals::linked_settings() {
    if (linked_settings_) return *linked_settings_;
    auto& links = linked_settings_.emplace();
    CachedFileSystem host = scanner_.look();
    std::vector<std::pair<Path, int>> directories{{home_, 1}};
    while (!directories.empty()) {
        const auto [directory, depth] = directories.back();
        directories.pop_back();
        for (const auto& [child, kind] : host.children(host.resolve(directory).real)) {
            const Path path = directory / child.name();
            if ((kind != EntryKind::link && kind != EntryKind::directory) || !is_setting_in_a_home(path))
                continue;
            if (kind == EntryKind::link) {
                const Path target = host.resolve(path).real;
                if (target.contains(home_) || target.contains(workspace_)) continue;
                links.emplace(path, target);
            }
            if (depth < settings_depth) directories.emplace_back(path, depth + 1);
        }
    }
    return links;
}

bool Refusals::is_obeyed(const Path& path) {
    for (Path at = path; !at.is_root(); at.ascend()) {
        if (rules_.protect.contains(at)) return true;
        for (const NameRule* rule : protected_names_.rules_for(at.name())) {
            const auto overlaps = [&](const std::string& below) {
                return (at / below).contains(path) || path.contains(at / below);
            };
            if (std::ranges::any_of(rule->below, overlaps)) return true;
        }
        // A grant of a whole git directory keeps its hooks and its config read-only. A grant of a part would
        // not.
        const bool is_git_directory = at != path && scanner_.examine(at / "HEAD").kind == FileKind::file &&
                                      scanner_.examine(at / "objects").kind == FileKind::directory;
        if (is_git_directory &&
            !lies_below_any(path, at, spellings("objects", "refs", "reftable", "logs", "lfs")))
            return true;
    }
    return false;
}

}  // namespace sbxc::denials
