#include "compiler/analysis/remote.h"

#include <array>

#include "compiler/base/text.h"

namespace sbxc::evaluation {
namespace {

constexpr std::size_t absent = std::string_view::npos;
constexpr std::uint16_t http_port = 80;
constexpr std::uint16_t ssh_port = 22;

std::optional<std::uint16_t> port_of_scheme(std::string_view scheme) {
    constexpr std::array<std::pair<std::string_view, std::uint16_t>, 16> ports{{
        {"http", http_port},
        {"https", 443},
        {"ws", http_port},
        {"wss", 443},
        {"ssh", ssh_port},
        {"sftp", ssh_port},
        {"scp", ssh_port},
        {"git", 9418},
        {"ftp", 21},
        {"ftps", 990},
        {"rsync", 873},
        {"postgres", 5432},
        {"postgresql", 5432},
        {"mysql", 3306},
        {"redis", 6379},
        {"mongodb", 27017},
    }};
    const std::string name = to_lower(scheme.substr(scheme.rfind('+') + 1));  // as in git+https
    for (const auto& [known, port] : ports) {
        if (known == name) return port;
    }
    return std::nullopt;
}

bool is_loopback(std::string_view host) {
    if (const auto address = Address::parse(host)) {
        return classify(*address) == AddressClass::loopback || host == "0.0.0.0" || host == "[::]";
    }
    return host == "localhost" || host.ends_with(".localhost");
}

// [USER@]HOST[:PORT]. Unless it is `whole`, something unknown follows.
Remote read_authority(std::string_view authority, bool whole, std::uint16_t port) {
    authority.remove_prefix(authority.rfind('@') + 1);
    if (!whole) {
        const std::size_t colon = authority.rfind(':');
        const auto host = colon == absent ? std::nullopt : normalize_host(authority.substr(0, colon));
        if (host && is_loopback(*host)) return {Remote::Kind::loopback};
        // What precedes the colon may as well be a user's name, unless it looks like a domain.
        return {host && contains(*host, ".") ? Remote::Kind::network : Remote::Kind::unknown};
    }
    if (authority == "::1") return {Remote::Kind::loopback, Destination{"[::1]", port}};
    const auto destination = Destination::parse(authority, port);
    if (!destination) return {Remote::Kind::unknown};
    return {is_loopback(destination->host) ? Remote::Kind::loopback : Remote::Kind::network, destination};
}

Remote read_url(const Argument& argument, std::size_t start, std::uint16_t port) {
    const auto rest = argument.known_part().substr(start);
    const std::size_t end = rest.find_first_of("/?#");
    if (end == absent && !argument.is_known()) {
        // A user's name or password may be what is unknown.
        const auto typed = std::string_view(argument.text).substr(start);
        const auto authority = typed.substr(0, typed.find('/'));
        const std::size_t at = authority.rfind('@');
        if (at != absent && !contains(authority.substr(at), "$"))
            return read_authority(authority, true, port);
    }
    return read_authority(rest.substr(0, end), end != absent || argument.is_known(), port);
}

Remote read_copy_operand(const Argument& argument, Role role, std::uint16_t port) {
    const auto known = argument.known_part();
    const std::size_t colon = known.find(':');
    const bool is_drive = colon == 1;
    if (colon != absent && colon > 0 && !is_drive && colon < known.find('/')) {
        return read_authority(known.substr(0, colon), true, port);
    }
    const bool is_path = known.starts_with('.') || known.starts_with('/') || is_drive;
    if (!argument.is_known() && !is_path) return {Remote::Kind::unknown};
    if (role == Role::repository && !is_path) return {};  // a name, such as origin
    return {Remote::Kind::file, std::nullopt, argument};
}

}  // namespace

Remote read_remote(const Argument& argument, Role role, std::optional<std::uint16_t> port) {
    const auto known = argument.known_part();
    const std::size_t marker = known.find("://");
    if (marker != absent && marker < known.find('/')) {
        const auto scheme = known.substr(0, marker);
        if (scheme == "file") return {Remote::Kind::file, std::nullopt, argument.after(marker + 3)};
        const auto usual = port_of_scheme(scheme);
        if (usual) return read_url(argument, marker + 3, *usual);
        return {scheme == "unix" ? Remote::Kind::nothing : Remote::Kind::network};
    }
    if (role == Role::endpoint) return {};
    if (role != Role::url && role != Role::host)
        return read_copy_operand(argument, role, port.value_or(ssh_port));

    // The value of an option that the table lacks must not pass for a host.
    const bool is_number = known.find_first_not_of("0123456789") == absent;
    if (argument.is_known() && (is_number || known.starts_with('/') || known.starts_with('.'))) return {};
    if (known.starts_with(':') && known != "::1") return {Remote::Kind::loopback};
    return read_url(argument, 0, port.value_or(http_port));
}

}  // namespace sbxc::evaluation
