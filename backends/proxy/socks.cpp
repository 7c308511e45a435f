#include "backends/proxy/socks.h"

#include <algorithm>

namespace sbxc::proxy::socks {
namespace {

constexpr char connect_command = 1;
constexpr char ipv4_type = 1;
constexpr char name_type = 3;
constexpr char ipv6_type = 4;
constexpr std::size_t address_offset = 4;
constexpr std::size_t port_bytes = 2;

enum class Reply : char { succeeded = 0, not_allowed = 2, host_unreachable = 4, not_supported = 7 };

std::size_t byte_at(std::string_view message, std::size_t index) {
    return static_cast<unsigned char>(message.at(index));
}

std::string counted(std::string_view text) {
    return static_cast<char>(text.size()) + std::string(text);
}

std::string reply_with(Reply code) {
    return {version, static_cast<char>(code), 0, ipv4_type, 0, 0, 0, 0, 0, 0};
}

std::optional<std::string> host_of(char type, std::string_view bytes) {
    if (type == name_type) return normalize_host(bytes.substr(1));
    if (type != ipv4_type && type != ipv6_type) return std::nullopt;
    Address address = Address::v4(0);
    std::ranges::copy_backward(bytes, address.bytes.end());
    return address.host_text();
}

}  // namespace

std::size_t greeting_length(std::string_view so_far) {
    return so_far.size() < 2 ? 2 : 2 + byte_at(so_far, 1);
}

std::size_t request_length(std::string_view so_far) {
    constexpr std::size_t frame = address_offset + port_bytes;
    if (so_far.size() < frame) return frame;
    switch (so_far[address_offset - 1]) {
        case ipv4_type: return frame + 4;
        case ipv6_type: return frame + 16;
        case name_type: return frame + 1 + byte_at(so_far, address_offset);
        default: return frame;
    }
}

std::size_t choice_length(std::string_view /*so_far*/) {
    return 2;
}

bool offers(std::string_view greeting, Method method) {
    return greeting.find(static_cast<char>(method), 2) != std::string_view::npos;
}

Destination read_request(std::string_view request) {
    if (request.at(0) != version || request.at(1) != connect_command) {
        throw Rejection(Rejection::Status::bad_request, "only CONNECT is served");
    }
    const std::size_t port_offset = request.size() - port_bytes;
    const auto port =
        static_cast<std::uint16_t>(byte_at(request, port_offset) * 256 + byte_at(request, port_offset + 1));
    auto host =
        host_of(request[address_offset - 1], request.substr(address_offset, port_offset - address_offset));
    if (!host || port == 0)
        throw Rejection(Rejection::Status::bad_request, "the request names no host and port");
    return {std::move(*host), port};
}

bool tells_success(std::string_view reply) {
    return static_cast<Reply>(reply.at(1)) == Reply::succeeded;
}

std::string greeting(Method method) {
    if (method == Method::none) return {version, 1, static_cast<char>(method)};
    return {version, 2, static_cast<char>(Method::none), static_cast<char>(method)};
}

std::string choice(Method method) {
    return {version, static_cast<char>(method)};
}

std::string login(std::string_view user, std::string_view password) {
    return '\1' + counted(user) + counted(password);
}

std::string request(const Destination& destination) {
    std::string message{version, connect_command, 0};
    if (const auto address = Address::parse(destination.host)) {
        message += address->is_v4() ? ipv4_type : ipv6_type;
        message.append(address->bytes.end() - (address->is_v4() ? 4 : 16), address->bytes.end());
    } else {
        message += name_type + counted(destination.host);
    }
    return message + static_cast<char>(destination.port >> 8) + static_cast<char>(destination.port);
}

std::string success() {
    return reply_with(Reply::succeeded);
}

std::string failure(const Rejection& rejection) {
    switch (rejection.status()) {
        case Rejection::Status::forbidden: return reply_with(Reply::not_allowed);
        case Rejection::Status::unreachable: return reply_with(Reply::host_unreachable);
        default: return reply_with(Reply::not_supported);
    }
}

}  // namespace sbxc::proxy::socks
