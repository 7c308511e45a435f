#include "cli/task.h"

#include "cli/commands.h"
#include "cli/launching.h"
#include "cli/output.h"
#include "cli/project/files.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::cli {
namespace {

void list_tasks(const ProjectPolicy& project) {
    std::size_t width = 0;
    for (const auto& [name, task] : project.tasks) width = std::max(width, name.size());
    for (const auto& [name, task] : project.tasks)
        print(formatted("{:<{}}  {}\n", name, width, printable(task.command.shown())));
    if (project.tasks.empty())
        log_line("note", "sbxc.yaml has no `tasks`; sbxc-task(1) shows how to add them");
}

}  // namespace

int task_command(Flags& flags) {
    std::optional<std::string> name;
    TaskRequest request;
    PipelineOptions options;
    LauncherOptions launcher_options;
    flags.examples(
        {"sbxc task test", "sbxc task test -- --verbose", "sbxc task deploy --digest \"$APPROVED_LOCK\""});
    flags.add("NAME", "", "A task of sbxc.yaml; without a name, the tasks are listed", name);
    flags.add("--digest", "DIGEST",
              "The lock's digest, in place of trust; your own policy can then only narrow", request.digest);
    flags.add("--workspace", "DIR", "The project; by default the enclosing git work tree", options.workspace);
    flags.trailing(request.arguments);
    options.declare_policy(flags, PipelineOptions::ProjectFlag::omit);
    options.declare_target(flags);
    options.declare_cache(flags);
    declare_launch(flags, launcher_options);

    bool is_approved = false;
    const auto launch = [&](Launcher& launcher) {
        Pipeline pipeline(options);
        if (!name) {
            if (request.digest || !request.arguments.empty())
                throw Error(errors::usage, "no task is named", "write `sbxc task NAME`");
            list_tasks(require_project_policy(pipeline.location().workspace));
            return 0;
        }
        request.name = *name;
        TaskCompiler task(pipeline, request);
        if (const auto& log = pipeline.policy().audit_log.value) launcher.log_to(*log);
        if (const auto note = task.note(); note && !launcher_options.quiet) log_line("note", *note);
        const Compiled compiled = task.compile();
        for (const auto& warning : compiled.warnings) log_line("warning", warning);
        is_approved = task.approves(compiled.manifest.info);
        return launcher.run(compiled.manifest, pipeline.scanner());
    };
    return parse_and_launch(flags, launcher_options, launch, &is_approved);
}

}  // namespace sbxc::cli
