#include "backends/os/files.h"
#include "cli/agents/request.h"
#include "cli/commands.h"
#include "cli/mcp/wrap.h"
#include "cli/output.h"
#include "compiler/base/format.h"

namespace sbxc::cli {

int mcp_command(Flags& flags) {
    std::string action;
    std::optional<std::string> output;
    WrapRequest request;
    PipelineOptions options;
    flags.examples({"sbxc mcp wrap servers.json -o .mcp.json",
                    "sbxc mcp wrap .vscode/mcp.json --policy servers.yaml --skip github"});
    flags.required("ACTION", "wrap", action);
    flags.required("CONFIG", "The host's list of servers, or - for standard input", request.config_file);
    flags.add("-o,--output", "FILE", "Write the wrapped config here, whole or not at all", output);
    flags.add("--skip", "NAME", "Leave this server as it is, without a sandbox", request.skipped);
    flags.add("-y,--yes", "Approve installing packages, and what a server needs beyond the policy",
              request.approved);
    declare_agent_flags(flags, options);
    if (!flags.parse()) return 0;

    if (action != "wrap")
        throw Error(errors::usage, formatted("mcp cannot \"{}\"", action), "use `sbxc mcp wrap CONFIG`");
    const WrappedConfig wrapped = wrap_mcp_config(request, options);
    int status = 0;
    for (const auto& problem : wrapped.problems) {
        report(problem);
        status = std::max(status, static_cast<int>(problem.code().failure));
    }
    if (status != 0) return status;
    if (!wrapped.text) {
        log_line("note", "nothing was written: review what is marked above, and run again with --yes");
        return exit_status::needs_approval;
    }
    if (output) {
        os::write_atomically(*output, *wrapped.text);
    } else {
        print(*wrapped.text);
    }
    return 0;
}

}  // namespace sbxc::cli
