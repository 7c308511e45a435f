#include "compiler/report/explain/path_answer.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/glob/pattern_set.h"
#include "compiler/scan/sensitive/secret_names.h"

namespace sbxc {
namespace {

std::optional<std::string> link_at(const Sandbox& sandbox, const Path& path, const LinkReader& host_link) {
    const auto* entry = sandbox.files.mount_for(path);
    if (entry == nullptr || sandbox.launch_options.generated.contains(path)) return std::nullopt;
    if (entry->first == path) {
        // A mount shows what its source leads to, never a link.
        return entry->second.kind == MountKind::link ? std::optional(entry->second.link_target)
                                                     : std::nullopt;
    }
    const auto on_host = sandbox.files.host_path(path);
    return on_host ? host_link(*on_host) : std::nullopt;
}

// As the kernel would inside: a link of the host's is followed in the sandbox's own tree. Nothing in a loop.
std::optional<Path> follow_all_links(const Sandbox& sandbox, Path path, const LinkReader& host_link) {
    constexpr int max_links = 40;
    for (int followed = 0; followed <= max_links; ++followed) {
        std::vector<Path> steps;
        for (Path at = path; !at.is_root(); at.ascend()) steps.push_back(at);
        std::optional<Path> next;
        for (auto step = steps.rbegin(); step != steps.rend() && !next; ++step) {
            const auto text = link_at(sandbox, *step, host_link);
            const auto target = text ? step->parent().resolve(*text) : std::nullopt;
            if (target) next = *target / path.below(*step);
        }
        if (!next) return path;
        path = *next;
    }
    return std::nullopt;
}

Access access_under(const PathEntry& entry, const Sandbox& sandbox, const Path& path) {
    constexpr auto devices = spellings("full", "null", "random", "urandom", "zero");
    switch (entry.kind) {
        case PathKind::generated: return path == entry.path ? Access::read : Access::none;
        case PathKind::proc: return Access::read;
        case PathKind::dev:
            return std::ranges::count(devices, path.below(entry.path)) > 0 ? Access::write : Access::none;
        default: return sandbox.files.access(path);
    }
}

bool in_git_directory(const Path& path) {
    return contains(literal_pattern(path) + '/', "/.git/");
}

// Finds the flags that would grant more.
class Remedy {
public:
    Remedy(const SandboxReport& report, const PathAnswer& answer)
        : report_(&report),
          answer_(&answer),
          reason_(answer.rule ? report.reason(Reason::Topic::path, answer.rule->text()) : nullptr) {}

    [[nodiscard]] std::string to_get(Access wanted) const {
        if (answer_->access >= wanted) return {};
        const Path& path = answer_->reached;
        if (report_->is_foreign()) {
            if (report_->target == Target::bwrap)
                return formatted("{0} {1} {1}, after the other mounts",
                                 wanted == Access::read ? "--ro-bind" : "--bind", word(path));
            return formatted("list it in filesystem.{}, and nothing above it in deniedPaths",
                             wanted == Access::read ? "readonlyPaths" : "readwritePaths");
        }
        const ScanRules& sensitive = report_->sandbox.launch_options.scan_rules;
        if (const auto pattern = matching_pattern(sensitive.deny, path)) {
            for (const auto& [name, credential] : report_->sandbox.network.credentials) {
                if (credential.from == path)
                    return formatted("it is the `from` file of the credential {}", name);
            }
            return formatted("remove the deny rule {}{}", report_->roots.label_pattern(*pattern),
                             in_brackets(report_->reason(Reason::Topic::path, *pattern)));
        }
        if (answer_->access == Access::read) return to_unprotect();
        if (in_git_directory(path) && sensitive.git == GitLevel::none && answer_->kind == PathKind::hidden)
            return wanted == Access::read ? "--git readonly" : "--git full";

        std::vector<std::string> flags;
        const bool masked = answer_->kind == PathKind::hidden;
        const Access beneath = masked ? report_->sandbox.files.access(answer_->rule->parent()) : Access::none;
        if (beneath < wanted) flags.push_back(formatted("--{} {}", name_of(wanted), word(path)));
        if (masked ||
            (certain_secret_rule(literal_pattern(path)) && !matching_pattern(sensitive.reveal, path)))
            flags.push_back("--reveal " + shell_quote(literal_pattern(path)));
        return join(flags, " ");
    }

private:
    static std::string word(const Path& path) { return shell_quote(path.text()); }

    static std::string in_brackets(const Reason* reason) {
        return reason == nullptr ? "" : formatted(" ({})", reason->text);
    }

    [[nodiscard]] std::string to_unprotect() const {
        const Sandbox& sandbox = report_->sandbox;
        const Path& path = answer_->reached;
        if (answer_->kind != PathKind::read) return "nothing grants that: the sandbox makes this itself";
        for (const auto& [pinned, pin] : sandbox.launch_options.pins) {
            if (pinned.contains(path)) return formatted("remove the pin of {}", report_->roots.label(pinned));
        }
        const bool carved_out =
            !answer_->rule->is_root() && sandbox.files.access(answer_->rule->parent()) == Access::write;
        if (carved_out && reason_ != nullptr && reason_->source == Reason::Source::policy)
            return formatted("remove the rule for {}{}", report_->roots.label(*answer_->rule),
                             in_brackets(reason_));
        const bool runs_later = contains(literal_pattern(path) + '/', "/hooks/") || path.name() == "config";
        const bool git = in_git_directory(path);
        if (git && !runs_later && sandbox.launch_options.scan_rules.git != GitLevel::full)
            return carved_out ? "--git full" : "--git full --write " + word(path);
        if ((git && runs_later) || (reason_ != nullptr && reason_->source == Reason::Source::protection))
            return "no flag grants that, since a tool outside obeys this file; edit it outside";
        return "--write " + word(path);
    }

    const SandboxReport* report_;
    const PathAnswer* answer_;
    const Reason* reason_;
};

}  // namespace

PathAnswer answer_for_path(const SandboxReport& report, const Path& path, const LinkReader& host_link) {
    const auto reached = follow_all_links(report.sandbox, path, host_link);
    PathAnswer answer{path, reached.value_or(path)};
    if (!reached) {
        answer.why = {"its links form a loop"};
        return answer;
    }
    answer.why = {"no rule shows it, so it is not there"};
    for (const auto& entry : path_entries(report)) {
        if (!entry.path.contains(*reached)) continue;
        answer.access = access_under(entry, report.sandbox, *reached);
        answer.rule = entry.path;
        answer.kind = entry.kind;
        answer.why = entry.why;
    }
    if (answer.kind == PathKind::scratch)
        answer.why = {"the host's is not there; what is written here vanishes"};
    const Remedy remedy(report, answer);
    answer.to_read = remedy.to_get(Access::read);
    answer.to_write = remedy.to_get(Access::write);
    return answer;
}

Page path_answer_page(const PathAnswer& answer, const PathRoots& roots) {
    std::vector<Row> rows{{Style::plain, "path", as_one_word(answer.asked.text())}};
    if (answer.reached != answer.asked)
        rows.push_back({Style::plain, "leads to", as_one_word(answer.reached.text())});
    const std::string rule =
        answer.rule ? formatted("{} {}", name_of(*answer.kind), as_one_word(roots.label(*answer.rule))) : "";
    rows.push_back({Style::plain, "rule", rule, answer.why});
    if (!answer.to_read.empty()) rows.push_back({Style::plain, "to read", answer.to_read});
    if (!answer.to_write.empty()) rows.push_back({Style::plain, "to write", answer.to_write});
    return {formatted("Access: {}", name_of(answer.access)), {}, {{"", std::move(rows)}}};
}

Value path_answer_as_data(const PathAnswer& answer) {
    const auto unless_empty = [](const std::string& text) { return text.empty() ? Value() : Value(text); };
    return Value::object({
        {"format", "sbxc.access/1"},
        {"path", answer.asked},
        {"resolved", answer.reached},
        {"access", answer.access},
        {"rule", answer.rule ? Value::object({{"path", *answer.rule}, {"kind", *answer.kind}}) : Value()},
        {"reason", answer.why.text()},
        {"to_read", unless_empty(answer.to_read)},
        {"to_write", unless_empty(answer.to_write)},
    });
}

}  // namespace sbxc
