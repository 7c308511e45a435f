#include "cli/launching.h"

#include <algorithm>

#include "backends/exec/verify.h"
#include "backends/os/files.h"
#include "cli/output.h"
#include "compiler/analysis/analysis.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/plan/environment.h"
#include "compiler/report/explain/explanation.h"

namespace sbxc::cli {
namespace {

void prompt_for_approval(const ManifestInfo& info, const Sandbox& sandbox) {
    const auto answer =
        os::ask_on_terminal(describe_approval(info, sandbox, may_use_colour()) + "Run it? [y/N] ");
    if (answer) {
        const auto word = to_lower(trim(*answer));
        if (word == "y" || word == "yes") return;
        throw Error(errors::approval_required, "the command was not approved", "answer y to run it");
    }
    std::vector<std::string> messages;
    std::vector<std::string> fixes{"pass --yes to approve it"};
    for (const auto& concern : info.concerns) {
        messages.push_back(formatted("{} [{}]", concern.message, concern.code));
        constexpr std::string_view said_already = "approve it, or ";
        const std::string fix =
            concern.fix.substr(concern.fix.starts_with(said_already) ? said_already.size() : 0);
        if (!fix.empty() && std::ranges::count(fixes, fix) == 0) fixes.push_back(fix);
    }
    throw Error(errors::approval_required,
                "the command needs approval, and there is no terminal to ask on: " + join(messages, "; "),
                join(fixes, "; or "));
}

bool is_missing_on_host(const ProgramCall& call, const Path& cwd, Scanner& scanner) {
    if (call.argv.empty() || call.argv.front() == "." || call.argv.front() == "source") return false;
    const std::string& program = call.argv.front();
    const std::string search_path = contains(program, "/") ? "" : os::environment()["PATH"];
    return std::ranges::none_of(split(search_path, ':'), [&](std::string_view entry) {
        const auto directory = call.directory.value_or(cwd).resolve(entry.empty() ? "." : entry);
        const auto file = directory ? directory->resolve(program) : std::nullopt;
        return file && scanner.examine(*file).kind != FileKind::absent;
    });
}

// False for a command such as `grep -q x file`, whose paths the analysis has all checked, and for a program
// that would not be found outside either.
bool may_meet_denial(const ManifestInfo& info, const Path& cwd, int status) {
    Scanner scanner({}, {.cache = false});
    const auto is_checked = [&](const ProgramCall& call) {
        return call.traits.has(Trait::inert) || call.traits.has(Trait::writes) ||
               call.traits.has(Trait::git_read) ||
               (status == exit_status::not_found && is_missing_on_host(call, cwd, scanner));
    };
    const Analysis analysis = analyze({SubjectKind::shell, info.command, {}}, {cwd, info.home, {}}, {});
    return !info.needs.empty() || !std::ranges::all_of(analysis.calls, is_checked);
}

}  // namespace

void declare_launch(Flags& flags, LauncherOptions& options) {
    flags.group("Launch");
    flags.add("-y,--yes", "Approve a command that needs approval", options.yes);
    flags.add("-q,--quiet", "Leave out hints and notes", options.quiet);
    if (!options.why)
        flags.add("--why", "Afterwards, list what the sandbox denied, with the least grants", options.why);
    options.add_proxy_environment = add_proxy_environment;
    options.may_meet_denial = may_meet_denial;
    flags.add("--executor", "PATH", "The bwrap, lxc-exec or wxc-exec.exe to use", options.executor);
    flags.add("--status-file", "FILE", "Record whether the command started, and how it ended",
              options.status_file);
}

int parse_and_launch(Flags& flags, LauncherOptions& options, const std::function<int(Launcher&)>& launch,
                     const bool* is_approved) {
    try {
        if (!flags.parse()) return 0;
    } catch (const Error& error) {
        // Otherwise the file would still show how the last run ended.
        Records(flags.peek("--status-file"), {log_line, report}).refusal(error);
        throw;
    }
    Launcher launcher(options, {log_line, report},
                      [is_approved](const ManifestInfo& info, const Sandbox& sandbox) {
                          if (is_approved == nullptr || !*is_approved) prompt_for_approval(info, sandbox);
                      });
    try {
        return launch(launcher);
    } catch (const Error& error) {
        launcher.record_refusal(error);
        throw;
    } catch (const std::exception& error) {
        launcher.record_refusal({errors::internal, error.what(), "report this bug"});
        throw;
    }
}

}  // namespace sbxc::cli
