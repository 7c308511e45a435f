#include "backends/proxy/upstream.h"

#include <cryptopp/base64.h>

#include <algorithm>
#include <charconv>

#include "backends/os/launch.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::proxy {
namespace {

using Variables = std::map<std::string, std::string>;

constexpr std::size_t max_socks_credential_length = 255;

const Variables::value_type* in_either_case(const Variables& environment, std::string_view name) {
    for (const auto& spelling : {std::string(name), to_upper(name)}) {
        const auto found = environment.find(spelling);
        if (found != environment.end() && !trim(found->second).empty()) return &*found;
    }
    return nullptr;
}

std::string percent_decoded(std::string_view text) {
    std::string bytes;
    while (!text.empty()) {
        unsigned char byte = 0;
        const bool is_escape = text.size() >= 3 && text[0] == '%' &&
                               std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr == &text[1] + 2;
        bytes += is_escape ? static_cast<char>(byte) : text[0];
        text.remove_prefix(is_escape ? 3 : 1);
    }
    return bytes;
}

std::string base64(std::string_view bytes) {
    CryptoPP::Base64Encoder encoder(nullptr, false);
    encoder.Put(reinterpret_cast<const CryptoPP::byte*>(bytes.data()), bytes.size());
    encoder.MessageEnd();
    std::string text(static_cast<std::size_t>(encoder.MaxRetrievable()), '\0');
    encoder.Get(reinterpret_cast<CryptoPP::byte*>(text.data()), text.size());
    return text;
}

[[noreturn]] void refuse_upstream(std::string_view variable, std::string_view problem) {
    throw Error(
        errors::launch_failed, formatted("the proxy in ${} {}", variable, problem),
        "write it as http://[USER:PASSWORD@]HOST:PORT or socks5://[USER:PASSWORD@]HOST:PORT, or unset it");
}

Upstream parse_upstream(std::string_view variable, std::string_view url) {
    Upstream upstream;
    if (const std::size_t end = url.find("://"); end != std::string_view::npos) {
        const std::string scheme = to_lower(url.substr(0, end));
        if (scheme == "socks5" || scheme == "socks5h" || scheme == "socks") {
            upstream.protocol = Upstream::Protocol::socks;
        } else if (scheme != "http") {
            refuse_upstream(variable, "speaks neither plain HTTP nor SOCKS5");
        }
        url.remove_prefix(end + 3);
    }
    if (const std::size_t end = url.rfind('@'); end != std::string_view::npos) {
        const std::size_t colon = std::min(url.find(':'), end);
        upstream.user = percent_decoded(url.substr(0, colon));
        if (colon < end) upstream.password = percent_decoded(url.substr(colon + 1, end - colon - 1));
        url.remove_prefix(end + 1);
    }
    const bool is_socks = upstream.protocol == Upstream::Protocol::socks;
    auto place = Destination::parse(url.substr(0, url.find('/')), is_socks ? 1080 : 80);
    if (!place) refuse_upstream(variable, "has no valid host and port");
    if (is_socks && std::max(upstream.user.size(), upstream.password.size()) > max_socks_credential_length) {
        refuse_upstream(variable, "has credentials that are too long for SOCKS5");
    }
    upstream.place = std::move(*place);
    return upstream;
}

std::optional<Upstream> upstream_from(const Variables& environment, std::string_view name) {
    const auto* variable = in_either_case(environment, name);
    if (variable == nullptr) variable = in_either_case(environment, "all_proxy");
    if (variable == nullptr) return std::nullopt;
    return parse_upstream(variable->first, trim(variable->second));
}

bool is_exception(std::string_view entry, const Destination& destination) {
    if (entry == "*") return true;
    if (const auto range = AddressRange::parse(entry)) {
        const auto address = Address::parse(destination.host);
        return address && range->contains(*address);
    }
    entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
    const auto domain = Destination::parse(entry, destination.port);
    return domain && domain->port == destination.port &&
           (destination.host == domain->host || destination.host.ends_with("." + domain->host));
}

}  // namespace

std::string Upstream::authorization() const {
    if (!has_credentials()) return "";
    return formatted("Proxy-Authorization: Basic {}\r\n", base64(user + ":" + password));
}

Upstreams::Upstreams(const Variables& environment)
    : for_http_(upstream_from(environment, "http_proxy")),
      for_others_(upstream_from(environment, "https_proxy")) {
    if (const auto* variable = in_either_case(environment, "no_proxy")) {
        for (const auto item : split(variable->second, ',')) {
            for (const auto entry : split(item, ' ')) exceptions_.emplace_back(entry);
        }
    }
}

const Upstream* Upstreams::choose(const Destination& destination, bool is_plain_http) const {
    const auto& upstream = is_plain_http || destination.port == 80 ? for_http_ : for_others_;
    const auto excepts = [&](const std::string& entry) { return is_exception(entry, destination); };
    return upstream && std::ranges::none_of(exceptions_, excepts) ? &*upstream : nullptr;
}

}  // namespace sbxc::proxy
