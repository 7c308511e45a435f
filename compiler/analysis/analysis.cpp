#include "compiler/analysis/analysis.h"

#include <algorithm>

#include "compiler/analysis/evaluator.h"
#include "compiler/base/text.h"
#include "compiler/shell/parse.h"

namespace sbxc {
namespace {

void check_subject(const Subject& subject) {
    const bool is_text = subject.kind == SubjectKind::shell;
    if (is_text ? trim(subject.text).empty() : subject.argv.empty() || subject.argv.front().empty()) {
        throw Error(errors::usage, "the command is empty", "give a command to run");
    }
    const auto has_nul = [](const std::string& text) { return text.find('\0') != std::string::npos; };
    if (has_nul(subject.text) || std::ranges::any_of(subject.argv, has_nul)) {
        throw Error(errors::usage, "the command holds a NUL byte", "remove it: no program can be given one");
    }
}

// The name of the shell, if its language is not bash's.
std::optional<std::string> foreign_shell(const AnalysisContext& context) {
    if (!context.shell) return std::nullopt;
    std::string name = to_lower(evaluation::program_name(context.shell->name(), context.cwd.platform()));
    for (const std::string_view foreign : {"cmd", "powershell", "pwsh", "fish", "nu", "csh", "tcsh"}) {
        if (name == foreign) return name;
    }
    return std::nullopt;
}

AnalysisFinding refusal_for(const shell::ParseFailure& failure, const Subject& subject) {
    const bool is_limit = failure.cause == shell::ParseFailure::Cause::limit;
    AnalysisFinding finding;
    finding.concern = {is_limit ? "analysis-limit" : "unbalanced-shell", failure.what(),
                       is_limit ? "put the text in a file, and run that" : "correct the command's syntax"};
    if (subject.kind == SubjectKind::shell) finding.place = shell::place_in(subject.text, failure.offset);
    return finding;
}

void evaluate(Analysis& analysis, const AnalysisContext& context, const Policy& policy) {
    const Subject& subject = analysis.subject;
    evaluation::Evaluator evaluator(analysis, context, policy);
    if (subject.kind == SubjectKind::argv) {
        for (const auto& word : subject.argv) shell::check_length(word);
        evaluator.run_argv(subject.argv);
    } else if (const auto name = foreign_shell(context)) {
        shell::check_length(subject.text);
        analysis.unparsed.push_back(*name);
        analysis.stages.push_back({{0, subject.text.size()}, subject.text});
        analysis.calls.push_back({0, *name, {*name}});
        analysis.calls.back().traits.add(Trait::inline_code);
    } else {
        evaluator.run_text(subject.text);
    }
}

// Pum takes any word for a path, and leaves `~` unexpanded, so paths are paired by how they were typed.
void adopt_paths(Analysis& analysis, const Analysis& given) {
    std::set<std::string> ours;
    std::set<std::string> claimed;
    std::set<Path> claimed_paths;
    for (const PathUse& use : given.paths) {
        claimed.insert(use.typed);
        claimed_paths.insert(use.path);
    }
    for (PathUse& use : analysis.paths) {
        if (use.mode != PathUse::Mode::unknown) ours.insert(use.typed);
        use.grantable = claimed.contains(use.typed) || claimed_paths.contains(use.path);
    }
    for (PathUse use : given.paths) {
        if (use.mode == PathUse::Mode::unknown || ours.contains(use.typed)) continue;
        use.stage = 0;  // theirs are numbered differently
        analysis.paths.push_back(std::move(use));
    }
}

void adopt_network(Analysis& analysis, const Analysis& given) {
    const auto needs_network = [](const ProgramCall& call) { return call.traits.has(Trait::network); };
    if (!given.calls.empty()) {
        if (std::ranges::none_of(analysis.calls, needs_network))
            analysis.calls.push_back(given.calls.front());
        return;
    }
    for (ProgramCall& call : analysis.calls) {
        if (!needs_network(call)) continue;
        call.traits.remove(Trait::network);
        call.traits.add(Trait::may_network);
        call.hosts.clear();
    }
}

}  // namespace

Analysis analyze(const Subject& subject, const AnalysisContext& context, const Policy& policy) {
    check_subject(subject);
    Analysis analysis{subject, context.cwd};
    try {
        evaluate(analysis, context, policy);
    } catch (const shell::ParseFailure& failure) {
        analysis = {subject, context.cwd};
        analysis.refusal = refusal_for(failure, subject);
    }
    return analysis;
}

Analysis adopt_analysis(const Analysis& given, const AnalysisContext& context, const Policy& policy) {
    Analysis analysis = analyze(given.subject, context, policy);
    if (given.refusal &&
        (!analysis.refusal || analysis.refusal->concern.message != given.refusal->concern.message)) {
        analysis.refusal = given.refusal;
    }
    if (analysis.refusal) return analysis;
    const bool has_claims = !given.paths.empty() || !given.calls.empty();
    if (has_claims && analysis.stages.empty()) analysis.stages = given.stages;
    adopt_paths(analysis, given);
    adopt_network(analysis, given);
    return analysis;
}

}  // namespace sbxc
