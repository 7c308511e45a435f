#include <algorithm>

#include "cli/commands.h"
#include "cli/launching.h"
#include "cli/output.h"
#include "cli/pipeline.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::cli {
namespace {

// As in `sbxc run cat ~/notes --yes`, where the flag that the fix asks for has gone to the program.
Error with_place_of_flags(const Error& error, const std::vector<std::string>& argv) {
    const std::string fix = "; or " + error.fix() + ' ';
    const auto is_asked_for = [&fix](std::string_view word) {
        const auto flag = word == "-y" ? "--yes" : word.substr(0, word.find('='));
        return flag.starts_with("--") && (contains(fix, formatted("; or {} ", flag)) ||
                                          contains(fix, formatted("; or pass {} ", flag)));
    };
    const auto misplaced = std::ranges::find_if(argv, is_asked_for);
    if (misplaced == argv.end()) return error;
    return {error.code(), error.message(),
            formatted("sbxc's flags go before the program, and this {} is an argument of {}: {}", *misplaced,
                      argv.front(), error.fix()),
            error.place()};
}

}  // namespace

int run_command(Flags& flags) {
    PipelineOptions options;
    LauncherOptions launcher_options;
    flags.examples({"sbxc run make test", "sbxc run --read ~/sdk --timeout 5m -c './build.sh | tee log'",
                    "sbxc run --allow-host '*.example.com' --home ../sandbox-home npm ci"});
    options.declare_subject(flags);
    options.declare_location(flags);
    options.declare_policy(flags);
    options.declare_target(flags);
    options.declare_cache(flags);
    declare_launch(flags, launcher_options);
    flags.most_used({"-c", "--read", "--write", "--allow-host", "--env", "--timeout", "--policy", "--yes"});
    const auto launch = [&](Launcher& launcher) {
        Pipeline pipeline(options);
        if (const auto& log = pipeline.policy().audit_log.value) launcher.log_to(*log);
        const Compiled compiled = pipeline.compile();
        for (const auto& warning : compiled.warnings) log_line("warning", warning);
        return launcher.run(compiled.manifest, pipeline.scanner());
    };
    try {
        return parse_and_launch(flags, launcher_options, launch);
    } catch (const Error& error) {
        throw with_place_of_flags(error, options.argv);
    }
}

}  // namespace sbxc::cli
