#include "compiler/plan/file_plan.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/glob/pattern_set.h"
#include "compiler/plan/coverage.h"
#include "compiler/plan/environment.h"
#include "compiler/plan/git_settings.h"
#include "compiler/plan/grants.h"
#include "compiler/plan/plan.h"
#include "compiler/policy/network_keys.h"
#include "compiler/scan/sensitive/git_files.h"
#include "compiler/scan/sensitive/masks.h"

namespace sbxc {
namespace {

class FilePlanner {
public:
    FilePlanner(const PlanRequest& request, const DecisionResult& decided, Plan& plan)
        : request_(request),
          policy_(request.policy),
          scan_(request.scan),
          plan_(plan),
          files_(plan.sandbox.files),
          rules_(plan.sandbox.launch_options.scan_rules),
          grants_(collect_grants(request, decided)) {}

    void plan(const SensitivePaths& sensitive) {
        place_grants();
        point_to_caches();
        state_protection();
        if (scan_.platform == Platform::posix) add_git_ignore_file(plan_.sandbox, scan_);
        for (const auto& guard : apply_masks(plan_.sandbox, sensitive, MaskScope::all))
            record(guard, sensitive);
        warn_of_staged_secrets(sensitive);
        fold_grants();
        add_pins();
        if (scan_.platform == Platform::posix) {
            add_links();
            add_git_config(plan_.sandbox, scan_);
            add_network_files();
            plan_git_settings(request_, plan_.sandbox);
        }
        for (auto& [path, reason] : reasons_) {
            if (files_.rules().contains(path)) plan_.info.reasons.insert(std::move(reason));
        }
    }

private:
    void explain(const Path& path, Reason::Source source, std::string text) {
        reasons_.insert_or_assign(path, Reason{Reason::Topic::path, path.text(), source, std::move(text)});
    }

    // `deny` always wins, also over a grant deep inside what it names.
    void place_grants() {
        for (const auto& [path, grant] : grants_.by_path) {
            const Path host = grant.rule.source.value_or(path);
            const auto seen = look_up(scan_, host);
            const bool may_be_directory = !seen || seen->kind == FileKind::directory;
            const auto denial = grant.rule.shows_host()
                                    ? matching_pattern(rules_.deny, host, may_be_directory)
                                    : std::nullopt;
            if (denial) {
                const auto credential = credential_hidden_by(policy_, *denial);
                warn_overruled(path, credential ? "hidden as the `from` file of the credential " + *credential
                                                : "hidden by the deny pattern " + *denial);
                continue;
            }
            files_.set(path, grant.rule);
            explain(path, grant.source, grant.reason);
            const auto holds = [&](const Path& tree) { return tree.contains(host); };
            if (grant.scanned && std::ranges::none_of(rules_.trees, holds)) rules_.trees.insert(host);
        }
        // Single files in which the system or a toolchain may keep a credential.
        for (const auto& file : scan_.trees) {
            if (is_trusted_tree(scan_, file) && files_.host_path(file) == file) rules_.trees.insert(file);
        }
    }

    void point_to_caches() {
        for (const auto& [path, toolchain] : scan_.toolchains) {
            const Path inside = toolchain.at.value_or(path);
            if (!files_.rules().contains(inside)) continue;
            if (toolchain.copied) plan_.sandbox.launch_options.copied.insert(inside);
            for (const auto& [name, value] : toolchain.environment) {
                if (!policy_.variables.contains(name)) plan_.sandbox.environment[name] = value;
                plan_.sandbox.launch_options.inherited.erase(name);
            }
        }
    }

    // A copy stands over the system's own file, or where the sandbox has nothing.
    void add_network_files() {
        if (!reaches_a_network(plan_.sandbox.network)) return;
        for (const auto& [path, text] : scan_.network_files) {
            const bool fits =
                is_trusted_tree(scan_, path) ? files_.host_path(path) == path : !files_.host_path(path);
            if (fits) plan_.sandbox.launch_options.generated[path].content = text;
        }
        lead_ssh_to_proxy(plan_.sandbox);
    }

    void state_protection() {
        const auto is_writable = [&](const Path& host) {
            return std::ranges::any_of(files_.rules(), [&](const MountTable::Entry& entry) {
                return entry.second.kind == MountKind::write &&
                       entry.second.source.value_or(entry.first).contains(host);
            });
        };
        for (const auto& file : policy_.files) {
            const auto seen = look_up(scan_, file);
            if (is_writable(seen ? seen->path : file)) rules_.protect.insert(seen ? seen->path : file);
        }
        for (const auto& [path, origin] : policy_.protect) {
            const auto seen = look_up(scan_, path, origin);
            protect_origins_.emplace(seen.path, origin);
            if (!is_writable(seen.path)) continue;
            rules_.protect.insert(seen.path);
            if (seen.kind != FileKind::absent) continue;
            plan_.warnings.push_back(
                formatted("{} does not exist, so nothing keeps the command from creating it ({})",
                          path.text(), origin));
        }
    }

    void warn_overruled(const Path& path, const std::string& how) {
        const auto grant = grants_.by_path.find(path);
        if (grant == grants_.by_path.end() || grant->second.source == Reason::Source::baseline) return;
        plan_.warnings.push_back(
            formatted("{} is granted ({}), but {}", path.text(), grant->second.reason, how));
    }

    void record(const MaskChange& guard, const SensitivePaths& sensitive) {
        const auto& path = guard.path;
        if (guard.kind == MaskChange::Kind::anchored) {
            anchored_.insert(path);
            if (!reasons_.contains(path)) explain(path, Reason::Source::protection, "cannot be renamed");
        } else if (guard.kind == MaskChange::Kind::read_only) {
            warn_overruled(path, formatted("stays read-only ({})", guard.rule));
            const auto origin = protect_origins_.find(path);
            if (origin != protect_origins_.end()) {
                explain(path, Reason::Source::policy, origin->second);
            } else {
                explain(path, Reason::Source::protection,
                        guard.rule == "policy" ? "a policy file in use" : guard.rule);
            }
        } else {
            const bool by_rule = guard.rule != "deny" && !guard.rule.starts_with("git");
            warn_overruled(path,
                           formatted("hidden ({}){}", guard.rule, by_rule ? "; --reveal shows it" : ""));
            if (guard.kind == MaskChange::Kind::hidden) record_mask(guard, sensitive);
        }
    }

    void record_mask(const MaskChange& guard, const SensitivePaths& sensitive) {
        const auto& path = guard.path;
        explain(path, guard.rule == "git: none" ? Reason::Source::protection : Reason::Source::secret,
                guard.rule);
        const auto secret = sensitive.secrets.find(path);
        if (secret == sensitive.secrets.end()) return;
        if (const auto denial = policy_.deny.find(secret->second.pattern); denial != policy_.deny.end())
            explain(path, Reason::Source::policy, denial->second);
        for (const auto& file : secret->second.tracked_hidden) {
            if (file != path) explain(file, Reason::Source::secret, "tracked, so git must not miss it");
        }
        if (rules_.git == GitLevel::full) warn_of_tracked_hidden(secret->second);
        for (const auto& kept : secret->second.tracked_visible)
            explain(kept, Reason::Source::baseline, "committed unchanged, so git must see it");
    }

    void warn_of_tracked_hidden(const Secret& secret) {
        const auto staged = std::ranges::find_first_of(secret.staged, secret.tracked_hidden);
        if (staged != secret.staged.end()) {
            plan_.warnings.push_back(staged_hidden_warning(*staged));
        } else if (!secret.tracked_hidden.empty()) {
            plan_.warnings.push_back(tracked_hidden_warning(secret.tracked_hidden));
        }
    }

    // Of those that stay in view, since git would show their content from a pack or under another name.
    void warn_of_staged_secrets(const SensitivePaths& sensitive) {
        for (const auto& [path, secret] : sensitive.secrets) {
            for (const auto& file : secret.staged) {
                if (files_.host_path(file) != file) continue;
                plan_.warnings.push_back(formatted(
                    "{} looks like a secret ({}) and is staged, so the command can read it: to hide it, run "
                    "`git rm --cached {} && git gc --prune=now` outside the sandbox",
                    file.text(), secret.rule, shell_quote(file.text())));
            }
        }
    }

    void fold_grants() {
        for (const auto& [path, grant] : grants_.by_path) {
            const auto entry = files_.rules().find(path);
            if (entry == files_.rules().end() || !entry->second.shows_host() || anchored_.contains(path))
                continue;
            if (files_.is_overmount(*entry) && files_.mount_above(path)->second.kind == entry->second.kind)
                files_.erase(path);
        }
    }

    void add_pins() {
        for (const auto& [path, origin] : grants_.pins) {
            const auto pin = scan_.pins.find(path);
            if (files_.access(path) == Access::none) {
                throw Error(errors::bad_grant, formatted("the pin {} ({}) is hidden", path.text(), origin),
                            "leave the pin out, or --reveal the path if it is no secret");
            }
            if (pin == scan_.pins.end()) {
                throw Error(errors::scan_stale,
                            formatted("the scan has no hashes of {} ({})", path.text(), origin),
                            "scan again with the same policy and flags, or leave out --scan");
            }
            plan_.sandbox.launch_options.pins.insert(*pin);
            plan_.info.reasons.insert(
                {Reason::Topic::pin, path.text(),
                 policy_.pins.empty() ? Reason::Source::command : Reason::Source::policy, origin});
        }
    }

    // A link in a tree that is shown is there already, and one that leads to nothing shown is of no use.
    void add_links() {
        std::vector<Path> added;
        for (const auto& [path, target] : scan_.links) {
            const auto* over = files_.mount_for(path);
            const bool has_room = over == nullptr || (over->first != path &&
                                                      (over->second.kind == MountKind::scratch ||
                                                       (over->second.source && !files_.is_overmount(*over))));
            if (!has_room || !files_.paths_below(path).empty()) continue;
            files_.set(path, {MountKind::link, std::nullopt, target});
            explain(path, Reason::Source::baseline, "a link of the host's");
            added.push_back(path);
        }
        std::erase_if(added, [&](const Path& link) {
            const Path end = files_.follow_links(link);
            return files_.host_path(end) == end || files_.rules().contains(end) ||
                   !files_.paths_below(end).empty();
        });
        for (const auto& link : added) files_.erase(link);
    }

    const PlanRequest& request_;
    const Policy& policy_;
    const Scan& scan_;
    Plan& plan_;
    MountTable& files_;
    ScanRules& rules_;
    Grants grants_;
    std::map<Path, Reason> reasons_;
    std::map<Path, Origin> protect_origins_;
    std::set<Path> anchored_;
};

}  // namespace

void plan_files(const PlanRequest& request, const SensitivePaths& sensitive, const DecisionResult& decided,
                Plan& plan) {
    FilePlanner(request, decided, plan).plan(sensitive);
}

}  // namespace sbxc
