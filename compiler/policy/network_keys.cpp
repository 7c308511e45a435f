#include "compiler/policy/network_keys.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"
#include "compiler/model/host_rule.h"
#include "compiler/policy/entry.h"
#include "compiler/policy/variables.h"

namespace sbxc {
namespace {

enum class NetworkChoice { automatic, none, internet, host };
constexpr auto names_of(NetworkChoice /*tag*/) {
    return spellings("auto", "none", "internet", "host");
}

std::optional<NetworkMode> read_network_mode(const PolicyEntry& entry) {
    if (says_off(entry.field)) return NetworkMode::none;
    return from_name<NetworkMode>(name_of(entry.field.choice<NetworkChoice>()));
}

using Covers = bool (*)(const std::set<std::string>&, std::string_view);

void add_destination(const PolicyEntry& entry, const NormalRule& rule, std::map<std::string, Origin>& list,
                     Covers covers) {
    if (!rule.text) entry.field.fail(rule.problem, rule.fix);
    const Policy& policy = entry.policy();
    if (policy.locked) {
        std::set<std::string> rules;
        for (const auto& known : list) rules.insert(known.first);
        if (!covers(rules, *rule.text)) entry.widens();
    }
    if (policy.network.value == NetworkMode::none) {
        entry.field.fail(formatted("{} cannot be reached, since {} turns the network off", *rule.text,
                                   policy.network.origin),
                         "set the network's mode to auto, under which only what is listed is reached",
                         errors::policy_conflict);
    }
    entry.add(list, *rule.text);
}

std::uint16_t read_port(const Field& field) {
    if (const auto port = parse_port(field.value().text())) return *port;
    return static_cast<std::uint16_t>(field.integer(1, std::numeric_limits<std::uint16_t>::max()));
}

// No error here quotes the host: a user who expects NAME=VALUE has typed the secret in its place.
void add_credential_host(const PolicyEntry& entry, const std::string& name, std::string_view host) {
    constexpr std::size_t longest_bare_name = 19;
    const auto labels = split(host, '.');
    const bool has_upper_case = to_lower(host) != host;
    const auto is_random = [&](std::string_view label) { return label.size() > longest_bare_name; };
    if (!contains(host, ":") && (labels.size() == 1 || has_upper_case) &&
        std::ranges::any_of(labels, is_random)) {
        entry.field.fail(
            formatted("the host of {} looks like a secret", name),
            formatted("put the secret in the variable {}, and name here the hosts that may get it", name));
    }
    const NormalRule rule = normalize_host_rule(trim(host));
    add_destination(entry, rule, entry.policy().hosts, hosts_cover);
    auto& hosts = entry.policy().credentials.at(name).value.hosts;
    if (!hosts_cover(hosts, rule.text.value_or(""))) entry.widens();
    hosts.insert(rule.text.value_or(""));
}

// The command would otherwise read the value from the file.
void set_credential_file(const PolicyEntry& entry, Credential& credential) {
    const Path file = entry.path();
    if (credential.from != file) entry.widens();
    credential.from = file;
    entry.add(entry.policy().deny, escape_glob(file.text()));
}

}  // namespace

void apply_network_mode(const PolicyEntry& entry) {
    const auto mode = read_network_mode(entry);
    auto& setting = entry.policy().network;
    // `auto` does not narrow `internet`: on MXC, an approved command gets the host's network under `auto`.
    entry.assign(setting, mode, mode == NetworkMode::none || setting.value == NetworkMode::host);
}

void apply_allowed_host(const PolicyEntry& entry) {
    add_destination(entry, normalize_host_rule(entry.field.text()), entry.policy().hosts, hosts_cover);
}

void apply_allowed_address(const PolicyEntry& entry) {
    add_destination(entry, normalize_address_rule(entry.field.text()), entry.policy().addresses,
                    addresses_cover);
}

void apply_allowed_port(const PolicyEntry& entry) {
    entry.grant(entry.policy().ports, read_port(entry.field));
}

void apply_published_port(const PolicyEntry& entry) {
    entry.grant(entry.policy().published, read_port(entry.field));
}

std::optional<std::string> credential_hidden_by(const Policy& policy, const std::string& pattern) {
    for (const auto& [name, credential] : policy.credentials) {
        if (credential.value.from && escape_glob(credential.value.from->text()) == pattern) return name;
    }
    return std::nullopt;
}

void apply_credential(const PolicyEntry& entry) {
    const Field& field = entry.field;
    const bool is_flag = !entry.layer.label && field.key().empty();
    const std::string_view text = is_flag ? field.text() : field.key();
    if (is_flag && !contains(text, "="))
        field.fail("expected NAME=HOST",
                   "name the variable and its hosts, as in GITHUB_TOKEN=api.example.com");
    const std::string name =
        checked_name(entry, std::string(is_flag ? text.substr(0, text.find('=')) : text));
    auto& setting = entry.policy().credentials[name];
    if (setting.origin.empty()) setting.origin = entry.origin();
    if (is_flag) {
        for (const auto host : split(text.substr(text.find('=') + 1), ','))
            add_credential_host(entry, name, host);
    } else if (field.is(Value::Kind::object)) {
        field.allow_only({"hosts", "from"});
        if (const auto hosts = field.find("hosts")) {
            for (const auto& host : hosts->one_or_many())
                add_credential_host({entry.layer, host}, name, host.text());
        }
        if (const auto file = field.find("from")) set_credential_file({entry.layer, *file}, setting.value);
    }
    const bool is_offline = entry.policy().network.value == NetworkMode::none;
    if ((setting.value.hosts.empty() && !is_offline) || (!is_flag && !field.is(Value::Kind::object))) {
        field.fail(formatted("{} needs the hosts that may get its value", name),
                   formatted("write {}: {{hosts: [api.example.com]}}", name));
    }
}

}  // namespace sbxc
