#include "cli/launching.h"

#include "cli/output.h"

namespace sbxc::cli {

void LaunchingCommand::declare_launch(Flags& flags) {
    flags.group("Launch");
    flags.add("-y,--yes", "Approve a command that needs approval", attempt_options_.yes);
    flags.add("-q,--quiet", "Leave out hints and notes", attempt_options_.quiet);
    flags.add("--executor", "PATH", "The bwrap, lxc-exec or wxc-exec.exe to use", attempt_options_.executor);
    flags.add("--status-file", "FILE", "Record whether the command started, and how it ended",
              attempt_options_.status_file);
}

int LaunchingCommand::run() {
    Attempt attempt(attempt_options_, {tell, report});
    try {
        return launch(attempt);
    } catch (const Error& error) {
        attempt.record_refusal(error);
        throw;
    }
}

}  // namespace sbxc::cli
