#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "backends/os/files.h"
#include "cli/agents/whole_agent.h"
#include "cli/commands.h"
#include "cli/hook/answer.h"
#include "cli/hook/approval.h"
#include "cli/hook/installation.h"
#include "cli/hook/stored_launch.h"
#include "cli/launching.h"
#include "cli/output.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/scan/fs/user_directories.h"

namespace sbxc::cli {
namespace {

struct HookArguments {
    std::string action;
    std::vector<std::string> operands;
    std::vector<std::string> hook_flags;
    PipelineOptions options;
    bool always = false;
    bool yes = false;
    bool why = false;

    [[nodiscard]] const std::string& operand(std::string_view name) const {
        if (operands.size() == 1) return operands[0];
        throw Error(errors::usage, formatted("`sbxc hook {}` takes one {}", action, name),
                    "see `sbxc hook --help`");
    }
};

hook::HostName host_from(const std::string& text) {
    constexpr auto names = names_of(hook::HostName{});
    const auto* found = std::ranges::find(names, text);
    if (found != names.end()) return static_cast<hook::HostName>(found - names.begin());
    throw Error(errors::usage, formatted("there is no hook for \"{}\"", text),
                "use one of: " + join(names, ", "));
}

Path hook_users_home() {
    const auto home = Path::parse(
        os::environment()[os::platform() == Platform::windows ? "USERPROFILE" : "HOME"], os::platform());
    if (!home)
        throw Error(errors::usage, "cannot tell where the home directory is", "set HOME to an absolute path");
    return *home;
}

Path hook_state() {
    return user_directories(os::environment(), hook_users_home()).state;
}

// Most hosts go on with the call when a hook times out, after 60 seconds by default. So the hook gives up
// first.
void block_if_slow() {
    std::thread([] {
        std::this_thread::sleep_for(std::chrono::seconds(50));
        report({errors::limit_exceeded, "the hook took too long",
                "run `sbxc scan` in the project once, to fill its cache"});
        std::_Exit(static_cast<int>(ExitStatus::bad_input));
    }).detach();
}

// Of the launch's flags it takes only --why, since Codex lets this command out of its own sandbox.
int run_for_hook(const HookArguments& arguments) {
    const std::vector<std::string> words(arguments.why ? 1 : 0, "--why");
    Flags flags("hook run", "", words);
    LauncherOptions options;
    options.why_usage = "`sbxc run --why -c 'COMMAND'`";
    declare_launch(flags, options);
    try {
        return parse_and_launch(flags, options, [&](Launcher& launcher) {
            return hook::run_stored_launch(hook_state(), arguments.operand("ID"), launcher);
        });
    } catch (const Error& error) {
        report(error);
        return exit_status::not_started;
    }
}

int approve_for_hook(const HookArguments& arguments) {
    const std::string& id = arguments.operand("ID");
    const std::string question = hook::describe_question(hook_state(), id, arguments.always);
    if (arguments.yes) {
        print(question);
    } else if (const auto word =
                   to_lower(trim(os::ask_on_terminal(question + "Approve? [y/N] ").value_or("")));
               word != "y" && word != "yes") {
        log_line("note", "nothing was approved: answer y on a terminal, or pass --yes");
        return exit_status::needs_approval;
    }
    hook::approve_question(hook_state(), id, arguments.always);
    print("Approved. The agent can make its call again.\n");
    return 0;
}

int check_hook(hook::HostName host, const Location& location) {
    const auto findings = hook::check(host, location);
    for (const auto& finding : findings)
        print(formatted("{}: {}\n", finding.defeats ? "problem" : "warning", printable(finding.text)));
    for (const auto& line : hook::list_approvals(hook_state(), location.workspace))
        print(formatted("approved: {}\n", line));
    if (std::ranges::any_of(findings, &hook::Finding::defeats))
        return static_cast<int>(ExitStatus::check_failed);
    print(formatted("ok: a command went through the hook of {}, and ran in a sandbox\n",
                    hook::host_named(host).title));
    return 0;
}

// A flag that the hook cannot parse would block every tool call.
void validate_hook_flags(const std::vector<std::string>& words) {
    PipelineOptions unused;
    Flags flags("hook", "", words);
    declare_agent_flags(flags, unused);
    static_cast<void>(flags.parse());
}

int set_up_hook(const HookArguments& arguments) {
    const hook::HostName host = host_from(arguments.operand("HOST"));
    validate_hook_flags(arguments.hook_flags);
    const bool installs = arguments.action == "install";
    const auto done = installs ? hook::install(host, hook_users_home(), arguments.hook_flags)
                               : hook::uninstall(host, hook_users_home());
    for (const auto& line : done) print(printable(line) + '\n');
    if (done.empty()) print(installs ? "the hook is installed already\n" : "the hook is not installed\n");
    if (installs)
        print(formatted("Restart {}. In a project, `sbxc hook check {}` tries the hook.\n",
                        hook::host_named(host).title, name_of(host)));
    return 0;
}

}  // namespace

int hook_command(Flags& flags) {
    HookArguments arguments;
    flags.examples({"sbxc hook install claude-code           # or codex, gemini, copilot, opencode",
                    "sbxc hook install codex -- --review strict", "sbxc hook check claude-code",
                    "sbxc hook approve 3f9a1c07b2d4 --always"});
    flags.required("ACTION", "install, uninstall, check, approve, revoke; or a host, to answer its event",
                   arguments.action);
    flags.add("OPERAND", "", "The host, or the ID of the question to approve", arguments.operands);
    flags.add("--always", "With approve: for good, in that workspace", arguments.always);
    flags.add("-y,--yes", "With approve: do not ask on the terminal", arguments.yes);
    flags.add("--why", "With run: list what the command was denied", arguments.why);
    flags.trailing(arguments.hook_flags);
    declare_agent_flags(flags, arguments.options);
    if (!flags.parse()) return 0;

    const std::string& action = arguments.action;
    const PipelineOptions& options = arguments.options;
    if (std::ranges::count(spellings("install", "uninstall", "check", "approve", "revoke", "run"), action) ==
        0) {
        const hook::Host& host = hook::host_named(host_from(action));
        if (!arguments.operands.empty() || !arguments.hook_flags.empty())
            throw Error(errors::usage, "unexpected words after the host",
                        "write the action first: sbxc hook install HOST");
        block_if_slow();
        const std::string event = os::read_input("-").bytes;
        if (!is_inside_agent_sandbox()) print(hook::answer_event(host, event, options));
        return 0;
    }
    const bool takes_workspace = action == "check" || action == "revoke";
    if (!options.policy_files.empty() || !options.policy_flags.empty() || options.no_user_policy ||
        (options.workspace && !takes_workspace)) {
        throw Error(errors::usage, formatted("`sbxc hook {}` takes no policy flags of its own", action),
                    "give the hook's flags after --: sbxc hook install HOST -- FLAGS");
    }
    if (action == "run") return run_for_hook(arguments);
    if (action == "approve") return approve_for_hook(arguments);
    if (!takes_workspace) return set_up_hook(arguments);
    const Location location = locate_for_agent(options, std::nullopt);
    if (action == "check") return check_hook(host_from(arguments.operand("HOST")), location);
    for (const auto& line : hook::list_approvals(hook_state(), location.workspace))
        print(formatted("revoked: {}\n", line));
    hook::revoke_approvals(hook_state(), location.workspace);
    return 0;
}

}  // namespace sbxc::cli
