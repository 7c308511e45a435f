#include "cli/pipeline.h"
#include "cli/scanning.h"

namespace sbxc::cli {

void PipelineOptions::declare_subject(Flags& flags) {
    flags.group("Subject (or -- PROGRAM ARG...)");
    flags.add("-c", "TEXT", "The command, as shell text", text);
    flags.add("--analysis", "FILE", "The command, as `sbxc analyze` or Pum describes it", analysis_file);
    flags.add("--shell", "PATH", "The shell that runs the text, instead of bash or sh", shell);
    flags.trailing(argv);
}

void PipelineOptions::declare_location(Flags& flags) {
    flags.group("Location");
    flags.add("--workspace", "DIR", "The project; by default the enclosing git work tree", workspace);
    flags.add("--cwd", "DIR", "Where the command starts", cwd);
}

void PipelineOptions::declare_policy(Flags& flags) {
    flags.group("Policy");
    flags.add("--policy", "FILE", "Add this policy layer", policy_files);
    flags.add("--no-user-policy", "Leave out the user's own policy.yaml", no_user_policy);
    for (const auto& flag : sbxc::policy_flags()) {
        const auto take = [this, name = flag.name](const std::string& value) {
            policy_flags.push_back({std::string(name), value});
        };
        if (flag.value_name.empty()) {
            flags.toggle(flag.name, flag.help, [take] { take({}); });
        } else {
            flags.repeated(flag.name, flag.value_name, flag.help, take);
        }
    }
}

void PipelineOptions::declare_scan_file(Flags& flags) {
    flags.group("Scan");
    flags.add("--scan", "FILE", "Use this scan, and do not look at the host", scan_file);
}

void PipelineOptions::declare_cache(Flags& flags) {
    flags.group("Scan");
    declare_no_cache(flags, no_cache);
}

void PipelineOptions::declare_target(Flags& flags) {
    flags.group("Target");
    flags.choice<Target>("--target", "By default bwrap for Linux and mxc for Windows", target);
    flags.choice<mxc::Version>("--mxc-version", "The form of the ContainerConfig; by default 0.7",
                               mxc_version);
    flags.add("--once", "TOKEN", "Make a manifest that can be launched once", once);
}

}  // namespace sbxc::cli
