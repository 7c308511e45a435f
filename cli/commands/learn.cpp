#include <algorithm>
#include <csignal>

#include "backends/denials/classify.h"
#include "backends/exec/verify.h"
#include "backends/os/files.h"
#include "cli/commands.h"
#include "cli/launching.h"
#include "cli/learn/policy_editor.h"
#include "cli/learn/streams.h"
#include "cli/learn/usage.h"
#include "cli/output.h"
#include "cli/project/files.h"
#include "cli/task.h"
#include "compiler/base/format.h"
#include "compiler/base/native_path.h"
#include "compiler/base/text.h"
#include "compiler/report/diff/diff.h"
#include "compiler/scan/fs/cached_file_system.h"

namespace sbxc::cli {
namespace {

using denials::Denial;
using denials::Denials;

constexpr int max_runs = 20;

struct LearnOptions {
    PipelineOptions pipeline;
    std::optional<std::string> task;
    std::optional<std::string> output;
    bool save = false;
    bool accept = false;
    bool prune = false;
};

// One compile of the subject.
struct Round {
    Round(PipelineOptions options, const std::optional<std::string>& task_name)
        : pipeline(std::move(options)) {
        if (task_name) task.emplace(pipeline, TaskRequest{*task_name});
        compiled = task ? task->compile() : pipeline.compile();
        // Or the command would get the whole internet, and no host would be learned.
        Network& network = compiled.manifest.target_config.network;
        withholds_internet = network.mode == NetworkMode::internet && !pipeline.policy().network.value;
        if (withholds_internet) network.mode = NetworkMode::hosts;
    }

    [[nodiscard]] SandboxReport report() const {
        return review_manifest(compiled.manifest, parse_checked(compiled.manifest));
    }

    Pipeline pipeline;
    std::optional<TaskCompiler> task;
    Compiled compiled;
    bool withholds_internet = false;
};

class Learner {
public:
    // It sets `is_approved` for a run that needs no question.
    Learner(const LearnOptions& options, Launcher& launcher, bool& is_approved)
        : options_(options),
          launcher_(launcher),
          is_approved_(is_approved),
          round_(std::make_unique<Round>(options.pipeline, options.task)),
          location_(round_->pipeline.location()),
          refusals_(os::environment(), location_.home, location_.workspace,
                    round_->compiled.manifest.target_config.launch_options.scan_rules) {
        if (const auto& log = round_->pipeline.policy().audit_log.value) launcher.log_to(*log);
        for (const auto& warning : round_->compiled.warnings) log_line("warning", warning);
    }

    void prune() {
        const int status = run_once();
        if (!launcher_.accesses().is_complete())
            throw Error(errors::limit_exceeded, "the run named more paths or hosts than sbxc records",
                        "prune with a smaller run");
        const learn::Usage usage(launcher_.accesses(), refusals_.scanner());
        const auto unused = usage.unused_grants(round_->pipeline.policy(), location_.home);
        std::string text;
        for (const auto& line : unused) text += printable(line) + '\n';
        emit(text);
        if (unused.empty()) log_line("note", "the run used every grant");
        if (status != 0)
            log_line(
                "warning",
                formatted("the command failed ({}), and may not have come to all that it needs", status));
    }

    void learn() {
        bool has_failed = false;
        for (int runs = 1;; ++runs) {
            const int status = run_once();
            const Denials fresh = take_denials();
            if (status == 0 && launcher_.accesses().is_complete()) narrow();
            // What a command asks for once it has come to work, it can do without. A write is the exception:
            // a database that has lost its journal reports no error either.
            const auto is_write = [](const Denial& denial) {
                return denial.grant && denial.grant->key == denials::PolicyGrant::Key::write;
            };
            if (fresh.empty() || (status == 0 && has_failed && std::ranges::none_of(fresh, is_write))) {
                needless_ = fresh;
                if (status != 0)
                    log_line(
                        "warning",
                        formatted("the command still fails ({}), and nothing more can be proposed", status));
                break;
            }
            has_failed = has_failed || status != 0;
            const bool was_interrupted = status == 128 + SIGINT || status == 128 + SIGTERM;
            if (!propose(fresh, runs < max_runs && !was_interrupted)) break;
        }
        std::string text = policy_text(learned_);
        for (const auto& [heading, list] :
             {std::pair{"Denied, and not granted", &needless_}, {"Refused", &refused_}}) {
            if (!list->empty()) text += formatted("\n# {}:\n", heading);
            for (const auto& denial : *list)
                text += formatted("#   {}\n", printable(denial.describe(location_.home)));
        }
        emit(text);
        if (options_.save && !learned_.empty()) save();
    }

private:
    // A link at the file's own name is replaced, unless it leads to a device or a pipe.
    [[nodiscard]] std::string real_output() {
        if (!options_.output || *options_.output == "-") return {};
        if (auto stream = os::find_stream(*options_.output)) return *std::move(stream);
        const std::string directory = from_native(to_native(*options_.output).parent_path());
        return refusals_.scanner().look().resolve(os::current_directory(), directory).real.text();
    }

    void emit(const std::string& text) {
        if (!options_.output || *options_.output == "-") {
            print(text);
        } else if (real_output() == output_before_) {
            os::write_atomically(*options_.output, text);
        } else {
            print(text);
            throw Error(errors::io, formatted("since the run, {} leads to another place", *options_.output),
                        "take the policy from standard output, and remove the link that the command made");
        }
    }

    int run_once() {
        const auto& concerns = round_->compiled.manifest.info.concerns;
        is_approved_ = std::ranges::all_of(concerns, [this](const Concern& concern) {
            return approved_.contains(concern) ||
                   (round_->withholds_internet && concern.code == "network-access");
        });
        const int status = learn::launch_beside_output(
            [this] { return launcher_.run(round_->compiled.manifest, round_->pipeline.scanner()); });
        approved_.insert(concerns.begin(), concerns.end());
        if (!launcher_.accesses().has_broker) {
            throw Error(
                errors::sandbox_unavailable, "the command has run, but this host let sbxc observe none of it",
                "learn on Linux 5.7 or later, outside any other sandbox, with a bwrap that is not setuid");
        }
        return status;
    }

    // Returns those that a new grant would answer.
    Denials take_denials() {
        Denials fresh;
        refused_.clear();
        for (Denial denial : launcher_.last_denials()) {
            if (denial.can_be_proposed()) denial.refusal = problem_with(denial);
            const bool is_known =
                std::ranges::any_of(learned_, [&](const Denial& old) { return old.grant == denial.grant; });
            if (!is_known) (denial.can_be_proposed() ? fresh : refused_).push_back(std::move(denial));
        }
        return fresh;
    }

    // The next run gets the very text that the user will get.
    [[nodiscard]] PipelineOptions options_with(const Denials& grants) const {
        PipelineOptions options = options_.pipeline;
        options.last_layer = PolicyFile{"the learned policy", "learned", {}, policy_text(grants)};
        options.returns_trust_warning = true;
        return options;
    }

    // Why the other layers do not take this grant, as when they are locked or turn the network off.
    [[nodiscard]] std::string problem_with(const Denial& denial) const {
        try {
            static_cast<void>(Pipeline(options_with({denial})).policy());
            return {};
        } catch (const Error& error) {
            return error.message();
        }
    }

    // Whether to run again.
    bool propose(const Denials& fresh, bool may_run_again) {
        Denials proposal = learned_;
        proposal.insert(proposal.end(), fresh.begin(), fresh.end());
        proposal = denials::merge_by_directory(std::move(proposal), refusals_);
        const bool can_ask = os::is_terminal(os::Stream::error) && os::is_terminal(os::Stream::input);
        if (!may_run_again || (!options_.accept && !can_ask)) {
            learned_ = std::move(proposal);
            log_line("note",
                     "no run has tried this policy, and one denial can hide the next; to go on, learn again "
                     "with it as --policy");
            return false;
        }
        auto next = std::make_unique<Round>(options_with(proposal), options_.task);
        const std::string page = as_text(diff_page({diff(round_->report(), next->report())}), {});
        if (options_.accept) {
            os::write(os::Stream::error, page);
        } else {
            const std::string answer = to_lower(
                trim(os::ask_on_terminal(page + "\nGrant this, and run again? [y/N] ").value_or("")));
            if (answer != "y" && answer != "yes") {
                needless_ = fresh;
                return false;
            }
        }
        learned_ = std::move(proposal);
        round_ = std::move(next);
        return true;
    }

    void narrow() {
        const learn::Usage usage(launcher_.accesses(), refusals_.scanner());
        for (auto& denial : learned_) {
            if (!denial.grant) continue;
            const auto narrower = usage.narrowed(*denial.grant);
            if (refusals_.against(narrower).empty()) denial.grant = narrower;
        }
    }

    [[nodiscard]] std::string with_grants(std::string text, Denials grants,
                                          const std::vector<std::string>& section) const {
        std::ranges::sort(grants, {}, &Denial::grant);
        for (const auto& denial : grants) {
            if (!denial.grant) continue;
            const auto& grant = *denial.grant;
            learn::PolicyLine line{section, grant.short_value(location_.home), grant.is_list(),
                                   denial.event(location_.home)};
            for (const auto key : split(name_of(grant.key), '.')) line.keys.emplace_back(key);
            if (grant.has_path() && location_.workspace.contains(Path::posix(grant.value)))
                line.value = "./" + Path::posix(grant.value).below(location_.workspace);
            text = learn::add_to_policy(text, line, std::string(project_policy_name));
        }
        return text;
    }

    [[nodiscard]] std::string policy_text(const Denials& grants) const {
        return with_grants("version: 1\n", grants, {});
    }

    void save() const {
        const Path file = location_.workspace / project_policy_name;
        // This refuses a link, and a file that is no policy.
        const bool exists = find_project_policy(location_.workspace).has_value();
        const auto section =
            options_.task ? std::vector<std::string>{"tasks", *options_.task} : std::vector<std::string>();
        os::write_atomically(
            file.text(),
            with_grants(exists ? os::read_input(file.text()).bytes : "version: 1\n", learned_, section));
        log_line("note", formatted("added to sbxc.yaml; it applies after {}`sbxc trust`",
                                   find_lock_bytes(location_.workspace) ? "`sbxc lock` and " : ""));
    }

    const LearnOptions& options_;
    Launcher& launcher_;
    bool& is_approved_;
    std::unique_ptr<Round> round_;
    Location location_;
    denials::Refusals refusals_;
    std::string output_before_ = real_output();
    std::set<Concern> approved_;
    Denials learned_;
    Denials needless_;  // of the last run, as are the refused ones
    Denials refused_;
};

}  // namespace

int learn_command(Flags& flags) {
    LearnOptions options;
    LauncherOptions launcher_options;
    launcher_options.why = true;
    flags.examples({"sbxc learn -o build.yaml -c ./build.sh", "sbxc learn --task test --save",
                    "sbxc learn --prune --policy build.yaml -c ./build.sh"});
    flags.add("-o,--output", "FILE", "Write the policy here, not to standard output", options.output);
    flags.add("--save", "Also add the policy to sbxc.yaml; with --task, to that task", options.save);
    flags.add("--task", "NAME", "Take this task of sbxc.yaml as the subject", options.task);
    flags.add("--accept",
              "Grant each proposal and run again without asking; only for a command that you trust",
              options.accept);
    flags.add("--prune", "Name the grants that the run does not use, and learn nothing", options.prune);
    options.pipeline.declare_subject(flags);
    options.pipeline.declare_location(flags);
    options.pipeline.declare_policy(flags);
    options.pipeline.declare_cache(flags);
    declare_launch(flags, launcher_options);

    bool is_approved = false;
    const auto launch = [&](Launcher& launcher) {
        if (options.prune && (options.save || options.accept))
            throw Error(errors::usage, "--prune changes no policy", "leave out --save and --accept");
        Learner learner(options, launcher, is_approved);
        if (options.prune) {
            learner.prune();
        } else {
            learner.learn();
        }
        return 0;
    };
    return parse_and_launch(flags, launcher_options, launch, &is_approved);
}

}  // namespace sbxc::cli
