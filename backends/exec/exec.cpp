#include "backends/exec/exec.h"

#include <utility>

#include "backends/backend.h"
#include "backends/denials/classify.h"
#include "backends/exec/credentials.h"
#include "backends/exec/hint.h"
#include "backends/exec/rescan.h"
#include "backends/exec/single_use.h"
#include "backends/exec/snapshot.h"
#include "backends/exec/stand_ins.h"
#include "backends/exec/verify.h"
#include "backends/held/planted.h"
#include "backends/os/files.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/base/windows_path.h"
#include "compiler/scan/fs/user_directories.h"
#include "compiler/scan/sensitive/variable_filter.h"

namespace sbxc {
namespace {

// The values of the passed and inherited variables, which no manifest holds.
Variables values_for(const LaunchOptions& launch_options, const Variables& variables) {
    const auto key = [](const std::string& name) {
        return os::platform() == Platform::windows ? fold_windows_case(name) : name;
    };
    Variables by_key;
    for (const auto& [name, value] : variables) by_key.emplace(key(name), value);
    Variables values;
    for (const auto& name : launch_options.inherited) {
        const auto found = by_key.find(key(name));
        if (found != by_key.end() && is_harmless_variable(name, found->second)) values[name] = found->second;
    }
    for (const auto& name : launch_options.passed) {
        if (const auto found = by_key.find(key(name)); found != by_key.end()) values[name] = found->second;
    }
    return values;
}

// Without a broker, git cannot replace a protected file, and exits 0 all the same.
void warn_of_stale_files(Scanner& scanner, held::Holder& holder) {
    auto stale = scanner.stale_files();
    if (stale.empty()) return;
    for (const auto& item : holder.store().shown_items()) stale.erase(item.path);
    for (const auto& item : holder.held()) stale.erase(item.path);
    for (const auto& path : stale) {
        holder.warn(
            formatted("git could not update the read-only {}; outside the sandbox, run: git checkout -- {}",
                      path.text(), shell_quote(path.text())));
    }
}

}  // namespace

Launcher::Launcher(LauncherOptions options, Messages messages, ApprovalPrompt prompt)
    : options_(std::move(options)),
      messages_(std::move(messages)),
      prompt_(std::move(prompt)),
      environment_(os::environment()),
      records_(options_.status_file, messages_) {}

int Launcher::launch(const std::variant<ManifestFile, const Manifest*>& source, Scanner& scanner) {
    // Read, and check the digest.
    const auto* file = std::get_if<ManifestFile>(&source);
    std::optional<VerifiedManifest> verified;
    if (file != nullptr)
        verified = read_verified(file->name, file->digest, DigestRule::required_unless_piped);
    const Manifest& manifest = verified ? verified->manifest : *std::get<const Manifest*>(source);
    const ManifestInfo& info = manifest.info;
    require_this_platform(manifest);
    records_.identify(manifest, verified ? std::optional(verified->digest) : std::nullopt);

    // Parse. From here on only the parsed sandbox is believed.
    const Sandbox approved = parse_checked(manifest);

    // Approve.
    const bool has_digest = file != nullptr && file->digest;
    const bool asks = info.decision == Decision::ask && !has_digest && !options_.yes;
    if (asks) prompt_(info, approved);

    // Rescan, and keep sbxc's own files from the command.
    Sandbox sandbox = approved;
    if (file != nullptr || asks) {
        report_drift(rescan_and_narrow(sandbox, manifest, scanner), options_.strict, options_.quiet,
                     messages_);
    }
    const UserDirectories directories = user_directories(environment_, info.home);
    mask_own_files(sandbox, manifest, records_.open(scanner), directories, scanner);

    const StandIns stand_ins(sandbox, scanner.sensitive());
    if (manifest.target == Target::bwrap) stand_ins.add_git_filter(sandbox);

    // Check that the rescan only narrowed.
    require_no_wider(approved, sandbox, [&scanner](const Path& host) {
        const PathInfo found = scanner.examine(host);
        return found.kind == FileKind::absent || found.target.has_value();
    });

    // Observe. For --why this adds a proxy, which permits no host.
    observe(manifest, sandbox);

    // Read the credentials, and give the sandbox their stand-ins.
    LaunchRequest request = make_request(std::move(sandbox), manifest);
    request.stand_in_for = [&stand_ins](const Path& path) { return stand_ins.at(path); };
    for (const auto& note : add_credentials(request, scanner)) {
        if (!options_.quiet) messages_.log_line("note", note);
    }

    // Claim a one-launch manifest.
    if (const auto& token = approved.launch_options.once)
        claim_single_use(*token, records_.digest(), directories.state);

    // Snapshot the pins.
    if (!approved.launch_options.pins.empty())
        request.temp_directories.push_back(take_snapshot(request.sandbox, directories.state));

    // Launch.
    std::set<Path> opened_masks;
    request.mask_opened = [&opened_masks](const Path& path) { opened_masks.insert(path); };
    held::Holder holder(scanner.examine(directories.state).target.value_or(directories.state), info.workspace,
                        request.sandbox.files, messages_.log_line,
                        [this](const held::Item& item) { records_.held(item.path, item.reason); });
    held::PlantedFiles planted(request.sandbox, info.workspace, info.home, scanner, holder);
    request.planted = &planted;
    std::exception_ptr refusal;
    const Outcome outcome = start_and_wait(manifest, request, refusal);

    if (refusal) std::rethrow_exception(refusal);

    // Finish.
    messages_.warn_on_error([&] { planted.hold_all(held::never_quiet); });
    messages_.warn_on_error([&] { warn_of_stale_files(scanner, holder); });
    holder.report();
    messages_.warn_on_error([&] {
        report_ending(outcome, info, request.sandbox, opened_masks,
                      stand_ins.describe_reads(opened_masks, approved.cwd));
    });
    records_.end(outcome);
    return outcome.status;
}

LaunchRequest Launcher::make_request(Sandbox sandbox, const Manifest& manifest) const {
    LaunchRequest request;
    request.variables = values_for(sandbox.launch_options, environment_);
    request.sandbox = std::move(sandbox);
    request.workspace = manifest.info.workspace;
    request.home = manifest.info.home;
    request.state = user_directories(environment_, manifest.info.home).state;
    request.required = manifest.info.required;
    request.promised = manifest.guarantees;
    request.host_environment = environment_;
    request.executor = options_.executor;
    request.note = [this](const std::string& text) { messages_.log_line("note", text); };
    using Seen = denials::OtherAccess::Kind;
    request.accesses = accesses_.get();
    request.permitted = [this](const std::string& destination) {
        accesses_->add({Seen::passed_by_proxy, destination});
    };
    request.refused = [this](const RefusedConnection& connection) {
        accesses_->add({Seen::refused_by_proxy, connection.destination, {}, connection.rule, connection.fix});
        records_.connection_refused(connection);
        if (options_.why) return;
        messages_.log_line("network",
                           formatted("refused {}: {}{}", connection.destination, connection.rule,
                                     connection.fix.empty() ? "" : "; permit it with " + connection.fix));
    };
    return request;
}

// Never throws. An error before the command starts goes to `refusal`; a later one has stopped the sandbox.
Outcome Launcher::start_and_wait(const Manifest& manifest, LaunchRequest& request,
                                 std::exception_ptr& refusal) {
    try {
        has_started_ = false;
        request.starting = [this, &request] {
            has_started_ = true;
            request.planted->note_start();
        };
        records_.launch(manifest);
        return backend_for(manifest.target).launch(manifest.target_config.native, request);
    } catch (const std::exception& error) {
        if (has_started_) {
            messages_.log_line("warning", formatted("stopped the sandbox: {}", error.what()));
        } else {
            refusal = std::current_exception();
        }
    }
    for (const auto& directory : request.temp_directories) os::remove_tree(directory);
    return {Outcome::Kind::stopped, 137};  // as after SIGKILL
}

void Launcher::observe(const Manifest& manifest, Sandbox& sandbox) {
    using Scope = denials::AccessLog::Scope;
    accesses_ = std::make_unique<denials::AccessLog>(
        options_.why || is_mcp_server(manifest.info) ? Scope::all : Scope::writes);
    if (!options_.why || manifest.target != Target::bwrap || sandbox.network.mode != NetworkMode::none)
        return;
    // With no network, a program gives up before it names a host. A proxy with an empty list hears each name.
    sandbox.network.mode = NetworkMode::hosts;
    sandbox.network.hosts.clear();
    options_.add_proxy_environment(sandbox);
}

void Launcher::report_ending(const Outcome& outcome, const ManifestInfo& info, const Sandbox& sandbox,
                             const std::set<Path>& opened_masks, const std::string& note_of_masks) {
    const bool wants_hint = !options_.quiet && failed_by_itself(outcome);
    const bool lists_all = options_.why || (wants_hint && accesses_->is_complete());
    if (!options_.quiet && !lists_all && !note_of_masks.empty()) messages_.log_line("note", note_of_masks);
    if (!options_.quiet && outcome.kind == Outcome::Kind::timed_out) {
        messages_.log_line(
            "note", formatted("timed out after {} s", sandbox.launch_options.limits.timeout.value_or(0)));
    }
    if (!lists_all && !wants_hint) return;

    denials::Refusals refusals(environment_, info.home, info.workspace, sandbox.launch_options.scan_rules);
    denials_ = denials::likely_causes(find_denials(*accesses_, opened_masks, sandbox, info, refusals),
                                      outcome.status != 0);
    if (lists_all) {
        records_.denied(write_denials(denials_));
        list_denials(denials_, *accesses_, info.home, messages_);
    } else if (const auto hint = hint_from(denials_, info.home)) {
        messages_.log_line("hint", *hint);
    } else if (denials_.empty() && accesses_->has_broker &&
               options_.may_meet_denial(info, sandbox.cwd, outcome.status)) {
        messages_.log_line(
            "hint", formatted("if the sandbox is the cause, {} lists what it denied", options_.why_usage));
    }
}

}  // namespace sbxc
