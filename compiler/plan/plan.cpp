#include "compiler/plan/plan.h"

#include <utility>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/base/windows_path.h"
#include "compiler/decision/decide.h"
#include "compiler/model/host_rule.h"
#include "compiler/plan/coverage.h"
#include "compiler/plan/environment.h"
#include "compiler/plan/file_plan.h"
#include "compiler/plan/grants.h"
#include "compiler/plan/project_links.h"
#include "compiler/scan/sensitive/git_files.h"

namespace sbxc {
namespace {

Reason::Source source_of(const Origin& origin, const Origin& policys) {
    if (origin.empty()) return Reason::Source::baseline;
    return origin == policys ? Reason::Source::policy : Reason::Source::command;
}

std::vector<std::string> command_argv(const PlanRequest& request) {
    const auto& subject = request.analysis.subject;
    if (subject.kind == SubjectKind::argv) {
        auto argv = subject.argv;
        // Windows would search the executor's PATH, and not the sandbox's.
        if (request.scan.platform == Platform::windows && request.scan.program && !argv.empty())
            argv.front() = request.scan.program->text();
        return argv;
    }
    const auto& shell = request.shell ? request.shell : request.scan.shell;
    if (!shell) throw Error(errors::path_missing, "the scan found no shell", "name one with --shell");
    const auto name = windows_program_name(shell->text());
    if (name == "cmd") return {shell->text(), "/d", "/s", "/c", subject.text};
    if (name == "pwsh" || name == "powershell")
        return {shell->text(), "-NoProfile", "-NonInteractive", "-Command", subject.text};
    // The shell would take such a text for an option.
    if (subject.text.starts_with('-') || subject.text.starts_with('+'))
        return {shell->text(), "-c", "--", subject.text};
    return {shell->text(), "-c", subject.text};
}

std::set<Guarantee> required_guarantees(const Policy& policy) {
    std::set<Guarantee> required = policy.required;
    required.insert({Guarantee::filesystem, Guarantee::network, Guarantee::secrets});
    if (!policy.protect.empty() || policy.git.value) required.insert(Guarantee::protected_paths);
    if (!policy.pins.empty()) required.insert(Guarantee::code_snapshot);
    if (policy.limits.beyond_timeout()) required.insert(Guarantee::resource_limits);
    std::erase_if(required, [&](Guarantee guarantee) { return policy.waived.contains(guarantee); });
    return required;
}

// Clients go to a loopback address directly, and never ask the proxy, so such a host needs a forwarded port.
std::map<std::uint16_t, Origin> loopback_ports(const Policy& policy) {
    std::map<std::uint16_t, Origin> ports;
    for (const auto& [rule, origin] : policy.hosts) {
        for (const auto usual : std::to_array<std::uint16_t>({80, 443})) {
            const auto to = Destination::parse(rule, usual);
            if (!to) continue;
            const bool forwardable =
                to->host == "localhost" || to->host == "127.0.0.1" || to->host == "[::1]";
            const auto address = Address::parse(to->host);
            if (!forwardable && (!address || classify(*address) != AddressClass::loopback)) continue;
            if (!forwardable || policy.published.contains(to->port)) {
                throw Error(errors::bad_grant,
                            formatted("{} ({}) would lead to the sandbox's own loopback", rule, origin),
                            forwardable ? "do not both allow and publish one port"
                                        : "let the service listen on 127.0.0.1, and use --allow-port");
            }
            ports.emplace(to->port, origin);
        }
    }
    return ports;
}

void refuse_ports_both_ways(const Policy& policy) {
    for (const auto& [port, origin] : policy.ports) {
        const auto published = policy.published.find(port);
        if (published == policy.published.end()) continue;
        throw Error(
            errors::bad_grant,
            formatted("port {} is both allowed ({}) and published ({})", port, origin, published->second),
            "keep --allow-port for a server on the host, or --publish for one inside");
    }
}

// The user's own policy may list addresses for whichever project has a network.
void warn_of_idle_addresses(const Policy& policy, Plan& plan) {
    const auto idle = std::ranges::find_if(
        policy.addresses, [](const auto& entry) { return !entry.second.starts_with("user policy"); });
    if (idle == policy.addresses.end()) return;
    plan.warnings.push_back(
        formatted("the address {} ({}) has no effect, since the command has no network: add "
                  "--allow-host or --network internet",
                  idle->first, idle->second));
}

void plan_network(const PlanRequest& request, const DecisionResult& decided, Plan& plan) {
    const auto& policy = request.policy;
    auto& network = plan.sandbox.network;
    const auto explain = [&](std::string subject, Reason::Source source, const Origin& origin) {
        plan.info.reasons.insert({Reason::Topic::network, std::move(subject), source, origin});
    };
    const auto copy = [&](auto& rules, const auto& stated, Reason::Source source) {
        for (const auto& [rule, origin] : stated) {
            if (rules.insert(rule).second) explain(Value(rule).text(), source, origin);
        }
    };
    network.mode = decided.network.value;
    if (const auto& origin = decided.network.origin; !origin.empty()) {
        const bool stated = policy.network.value || !policy.hosts.empty();
        explain({}, stated ? Reason::Source::policy : Reason::Source::command, origin);
    }
    if (network.uses_proxy()) {
        copy(network.hosts, policy.hosts, Reason::Source::policy);
        copy(network.hosts, decided.hosts, Reason::Source::command);
        copy(network.addresses, policy.addresses, Reason::Source::policy);
    }
    if (network.mode == NetworkMode::none) warn_of_idle_addresses(policy, plan);
    if (network.mode != NetworkMode::host) {
        refuse_ports_both_ways(policy);
        copy(network.ports, policy.ports, Reason::Source::policy);
        copy(network.published, policy.published, Reason::Source::policy);
    }
    if (network.uses_proxy()) copy(network.ports, loopback_ports(policy), Reason::Source::policy);
    for (const auto& [path, origin] : policy.sockets) {
        const Path real = look_up(request.scan, path, origin).path;
        if (network.sockets.insert(real).second) explain(real.text(), Reason::Source::policy, origin);
    }
}

void plan_launch_options(const PlanRequest& request, Plan& plan) {
    const auto& policy = request.policy;
    auto& launch_options = plan.sandbox.launch_options;
    launch_options.syscall_filter = SyscallFilter{policy.user_namespaces.value};
    launch_options.limits = policy.limits;
    for (const auto& [key, origin] : policy.limit_origins)
        plan.info.reasons.insert({Reason::Topic::limit, key, Reason::Source::policy, origin});
    launch_options.once = request.once;
    launch_options.audit_log = policy.audit_log.value;

    const auto copy = [&plan](std::set<std::string>& patterns, const std::map<std::string, Origin>& stated) {
        for (const auto& [pattern, origin] : stated) {
            patterns.insert(pattern);
            plan.info.reasons.insert({Reason::Topic::path, pattern, Reason::Source::policy, origin});
        }
    };
    copy(launch_options.scan_rules.deny, policy.deny);
    copy(launch_options.scan_rules.reveal, policy.reveal);
    const auto git = git_level(request.analysis, policy);
    launch_options.scan_rules.git = git.value;
    if (!git.origin.empty())
        plan.info.reasons.insert(
            {Reason::Topic::git, {}, source_of(git.origin, policy.git.origin), git.origin});
}

Path working_directory(const PlanRequest& request, const MountTable& files) {
    if (files.access(request.cwd) != Access::none) return request.cwd;
    if (request.policy.profile.value == Profile::isolated) return private_home(request.scan);
    throw Error(errors::cwd_hidden,
                formatted("the sandbox does not show the working directory {}", request.cwd.text()),
                "choose another with --cwd, or grant it with --read and see that no rule hides it");
}

Plan lay_out(const PlanRequest& request, const SensitivePaths& sensitive, const DecisionResult& decided) {
    const auto& subject = request.analysis.subject;
    Plan plan;
    plan.sandbox.platform = request.scan.platform;
    plan.sandbox.argv = command_argv(request);
    plan.sandbox.windows = request.policy.windows;
    if (request.policy.profile.value == Profile::mcp &&
        std::exchange(plan.sandbox.windows.dacl_mutation, false))
        plan.warnings.emplace_back("the profile mcp never lets MXC edit ACLs, whatever the policy says");
    plan.info.command = subject.kind == SubjectKind::argv ? shell_join(subject.argv) : subject.text;
    plan.info.workspace = request.scan.workspace;
    plan.info.home = request.scan.home;
    plan.info.required = required_guarantees(request.policy);
    plan_launch_options(request, plan);
    plan_network(request, decided, plan);
    plan_environment(request, plan);
    plan_files(request, sensitive, decided, plan);
    plan.sandbox.cwd = working_directory(request, plan.sandbox.files);
    return plan;
}

// What the policy gives a command that asks for nothing.
DecisionResult modest_decision(const Policy& policy) {
    DecisionResult decided;
    if (policy.network.value) {
        decided.network = {*policy.network.value, policy.network.origin};
    } else if (!policy.hosts.empty()) {
        decided.network = {NetworkMode::hosts, policy.hosts.begin()->second};
    }
    return decided;
}

bool lays_out_alike(const DecisionResult& one, const DecisionResult& other) {
    return one.reads == other.reads && one.pins == other.pins && one.hosts == other.hosts &&
           one.network.value == other.network.value && one.network.origin == other.network.origin;
}

}  // namespace

Plan make_plan(const PlanRequest& request) {
    refuse_writable_links(request.policy, request.scan);
    const SensitivePaths sensitive = sensitive_under(request.policy, request.scan);
    const DecisionResult modest = modest_decision(request.policy);
    Plan plan = lay_out(request, sensitive, modest);
    DecisionResult decided = decide(
        request.analysis, {request.policy, request.scan, request.cwd, plan.sandbox, request.has_proxy});
    if (!lays_out_alike(decided, modest)) plan = lay_out(request, sensitive, decided);

    plan.info.decision = decided.decision;
    plan.info.concerns = std::move(decided.concerns);
    plan.info.needs = std::move(decided.needs);
    plan.warnings.insert(plan.warnings.end(), decided.warnings.begin(), decided.warnings.end());
    for (const auto& commondir : sensitive.rogue_commondirs)
        plan.warnings.push_back(rogue_commondir_warning(commondir));
    return plan;
}

ScanRequest scan_request(const Analysis& analysis, const Policy& policy, const Location& location,
                         const std::optional<Path>& shell) {
    ScanRequest request{location, shell};
    const auto add_keys = [](auto& set, const auto& map) {
        for (const auto& [key, origin] : map) set.insert(key);
    };
    // A link or a git config anywhere in the workspace can mark a file in a grant as secret or protected. A
    // project must not switch that off by hiding the workspace.
    if (policy.profile.value != Profile::isolated || policy.project_isolates)
        request.walk.insert(location.workspace);
    add_keys(request.walk, policy.read);
    add_keys(request.walk, policy.write);
    add_keys(request.walk, policy.pins);
    for (const auto& persistent : {policy.temp.value, policy.home.value}) {
        if (persistent) request.walk.insert(*persistent);
    }
    add_keys(request.pins, policy.pins);
    add_keys(request.examine, policy.devices);
    add_keys(request.examine, policy.sockets);
    add_keys(request.examine, policy.protect);
    add_keys(request.examine, policy.project_paths);
    add_keys(request.protect, policy.protect);
    request.protect.insert(policy.files.begin(), policy.files.end());
    add_keys(request.deny, policy.deny);
    request.searched_deny = policy.project_deny;
    add_keys(request.reveal, policy.reveal);

    const auto& subject = analysis.subject;
    if (subject.kind == SubjectKind::argv && !subject.argv.empty()) request.program = subject.argv.front();
    request.pin_program = policy.profile.value == Profile::mcp;
    request.list_inheritable = policy.inherit.value == Inherit::filtered;
    request.git = git_level(analysis, policy).value;
    request_named_paths(analysis, policy, request);
    return request;
}

}  // namespace sbxc
