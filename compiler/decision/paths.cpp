#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/decision/checker.h"
#include "compiler/glob/glob.h"
#include "compiler/glob/pattern_set.h"
#include "compiler/policy/network_keys.h"
#include "compiler/scan/sensitive/secret_names.h"

// The paths that a command names: what it may read beyond the policy, and what stops it.
namespace sbxc::checks {
namespace {

using SecretEntry = std::pair<Path, Secret>;

bool is_revealed(const Policy& policy, const Path& path) {
    std::set<std::string> patterns;
    for (const auto& [pattern, origin] : policy.reveal) patterns.insert(pattern);
    return matching_pattern(patterns, path).has_value();
}

std::optional<SecretEntry> secret_at_or_above(const Checker& checker, const NamedPath& named) {
    const auto& secrets = checker.scan.sensitive.secrets;
    for (Path at = named.real; !at.is_root(); at.ascend()) {
        if (const auto found = secrets.find(at); found != secrets.end()) return *found;
    }
    // A scan that was written by hand may list a path and not say that it is a secret.
    if (!checker.scan.trees.empty() || !named.exists() || checker.scan.workspace.contains(named.real))
        return std::nullopt;
    const auto rule = certain_secret_rule(slashed(named.real));
    if (!rule || is_revealed(checker.policy, named.real)) return std::nullopt;
    return SecretEntry{named.real, {*named.kind, *rule}};
}

// The mask of a credential's `from` file holds stand-ins, which are there to be read.
bool shows_stand_ins(const Checker& checker, const Path& path, const Secret& secret) {
    const auto rule = checker.files.rules().find(path);
    return rule != checker.files.rules().end() && rule->second.kind == MountKind::hidden_file &&
           credential_hidden_by(checker.policy, secret.pattern);
}

// `.env*` aims at a secret. `*` and `*.json` match a secret only by chance, and its mask is enough.
bool aims_at_secrets(std::string_view pattern) {
    const auto name = pattern.substr(pattern.rfind('/') + 1);
    const std::size_t wildcard = name.find_first_of("*?[");
    return wildcard > 1 || name.ends_with(".pem") || name.ends_with(".key") ||
           certain_secret_rule("any" + std::string(name.substr(wildcard + 1)));
}

std::optional<SecretEntry> secret_matching(const Checker& checker, const NamedPath& named) {
    if (!named.is_glob() || !aims_at_secrets(named.use.pattern)) return std::nullopt;
    auto components = split(named.use.pattern, '/');
    std::erase(components, "");
    const std::string glob = join(components, "/");
    for (const auto& [path, secret] : checker.scan.sensitive.secrets) {
        if (path == named.real || !named.real.contains(path) || checker.files.access(path) != Access::none)
            continue;
        if (named.use.mode != PathUse::Mode::write && shows_stand_ins(checker, path, secret)) continue;
        if (glob_matches_path(glob, path.below(named.real), Dots::literal)) return SecretEntry{path, secret};
    }
    return std::nullopt;
}

using Mode = PathUse::Mode;

bool has_path_at_or_above(const std::set<Path>& paths, const Path& path) {
    for (Path at = path;; at.ascend()) {
        if (paths.contains(at)) return true;
        if (at.is_root()) return false;
    }
}

bool is_standard_device(const Path& path) {
    for (const std::string_view name : {"null", "zero", "full", "random", "urandom", "tty", "stdin", "stdout",
                                        "stderr", "fd", "shm", "pts", "ptmx"}) {
        if ((Path::posix("/dev") / name).contains(path)) return true;
    }
    return false;
}

class PathChecker {
public:
    explicit PathChecker(Checker& checker) : checker_(&checker), scan_(&checker.scan) {
        for (const PathUse& use : checker.analysis.paths) {
            if (use.mode != Mode::write || use.path == scan_->home) continue;
            const bool keeps_hosts = use.extent == PathUse::Extent::name && NamedPath(use, *scan_).exists();
            if (!keeps_hosts || is_cache(use.path, scan_->home)) written_.insert(use.path);
        }
        for (const ProgramCall& call : checker.analysis.calls) {
            if (call.directory && !call.traits.has(Trait::inert)) worked_in_.insert(*call.directory);
        }
    }

    void check_all() {
        std::vector<NamedPath> locations;
        for (const PathUse& use : checker_->analysis.paths) {
            NamedPath named(use, *scan_);
            if (use.mode == Mode::unknown) {
                if (!is_shown(use.path) && !is_own(use.path)) note_need(named);
            } else if (use.mode == Mode::location) {
                locations.push_back(std::move(named));
            } else if (!refuse_secret(*checker_, named)) {
                check_use(named);
            }
        }
        for (const NamedPath& named : locations) {
            if (!is_only_passed_through(named) && !refuse_secret(*checker_, named)) check_read(named);
        }
        for (const ProgramCall& call : checker_->analysis.calls) note_masked_arguments(call);
    }

private:
    [[nodiscard]] bool is_shown(const Path& real) const { return checker_->files.host_path(real) == real; }
    [[nodiscard]] bool is_own(const Path& path) const {
        return is_sandboxes_own(path, scan_->workspace, scan_->home);
    }

    void check_use(const NamedPath& named) {
        if (named.use.mode == Mode::write) {
            check_write(*checker_, named);
        } else if (named.use.sent && is_foreign(named.real)) {
            checker_->block(
                named.use.stage, "external-read-exfiltration",
                formatted("reads {}, outside the workspace, to send it to the network", named.shown()),
                flag_for("--read", named.real), named.use.typed);
        } else {
            check_read(named);
        }
    }

    // Neither the workspace's, nor the sandbox's own, nor granted by the policy.
    [[nodiscard]] bool is_foreign(const Path& real) const {
        const auto grants = [&](const auto& entry) {
            const auto seen = scan_->paths.find(entry.first);
            return (seen == scan_->paths.end() ? entry.first : seen->second.target.value_or(entry.first))
                .contains(real);
        };
        return !scan_->workspace.contains(real) && !is_own(real) && !has_path_at_or_above(written_, real) &&
               std::ranges::none_of(checker_->policy.read, grants) &&
               std::ranges::none_of(checker_->policy.write, grants);
    }

    // The sandbox has the directories on the way to whatever it shows, so `cd ..` needs no grant.
    [[nodiscard]] bool is_only_passed_through(const NamedPath& named) const {
        if (named.real.contains(scan_->workspace)) return true;
        if (worked_in_.contains(named.use.path)) return false;
        const auto& reads = checker_->decided.reads;
        const auto below = named.real.is_root() ? reads.begin() : reads.lower_bound(named.real / "\x01");
        return below != reads.end() && named.real.contains(below->first);
    }

    void note_need(const NamedPath& named) {
        if (named.real.contains(scan_->home) || note_if_masked(named.real)) return;
        const bool is_device = named.real.text().starts_with("/dev/") || named.kind == FileKind::device;
        const char* flag = named.kind == FileKind::socket ? "--allow-socket" : "--read";
        checker_->decided.needs.insert(
            {Need::Kind::path, named.real.text(), flag_for(is_device ? "--device" : flag, named.real)});
    }

    // Returns whether a secret's mask covers the path. The mask over the git directory has a separate hint.
    bool note_if_masked(const Path& real) {
        const auto* rule = checker_->files.mount_for(real);
        if (rule == nullptr || !rule->second.hides()) return false;
        const auto secret = scan_->sensitive.secrets.find(rule->first);
        if (secret == scan_->sensitive.secrets.end() || secret->second.kind > FileKind::directory)
            return false;
        const Secret& why = secret->second;
        if (shows_stand_ins(*checker_, secret->first, why)) return true;
        checker_->decided.needs.insert(
            why.rule == "deny" ? Need{Need::Kind::path, real.text(), "remove the deny pattern " + why.pattern,
                                      Need::Detail::deny_pattern}
                               : Need{Need::Kind::path, real.text(), flag_for("--reveal", rule->first)});
        return true;
    }

    // What an unknown program does with an argument is not known, but it may be why the program fails.
    void note_masked_arguments(const ProgramCall& call) {
        if (!call.traits.has(Trait::unrecognized) || !call.directory) return;
        for (const std::string& word : call.argv) {
            const auto path =
                call.directory->resolve(word.substr(word.starts_with('-') ? word.find('=') + 1 : 0));
            if (path) note_if_masked(*path);
        }
    }

    void check_own(const NamedPath& named) {
        const std::string& text = named.real.text();
        const bool from_hosts_temp = text.starts_with("/tmp/") && !has_path_at_or_above(written_, named.real);
        if (from_hosts_temp || (text.starts_with("/dev/") && !is_standard_device(named.real)))
            note_need(named);
    }

    void check_read(const NamedPath& named) {
        const PathUse& use = named.use;
        const Path& real = named.real;
        if (is_shown(real) || named.kind == FileKind::absent || checker_->decided.pins.contains(real)) return;
        if (is_own(real)) {
            check_own(named);
            return;
        }
        const auto* rule = checker_->files.mount_for(real);
        const bool masked = rule != nullptr && rule->second.hides();
        if (masked || (named.exists() && *named.kind > FileKind::directory) || real.text() == "/run") {
            note_need(named);
            return;
        }
        if (real.contains(scan_->home) || real.is_root() || has_path_at_or_above(written_, real)) return;
        if (checker_->policy.profile.value == Profile::isolated && check_isolated(named)) return;
        if (!named.kind || !use.grantable) {
            checker_->warn(formatted("{} is not granted, since the {} does not cover it", real.text(),
                                     named.kind ? "analysis" : "scan"));
            note_need(named);
            return;
        }
        checker_->decided.reads.emplace(real, checker_->words_of(use.stage));
        const bool through_link = scan_->workspace.contains(use.path);
        checker_->ask_to_widen(use.stage, through_link ? "escaping-symlink" : "outside-project",
                               formatted("{} {}, outside the workspace",
                                         use.mode == Mode::location ? "works in" : "reads", real.text()),
                               flag_for("--read", real), use.typed);
    }

    // Returns true if the path is in an isolated workspace, no part of which is ever granted.
    bool check_isolated(const NamedPath& named) {
        if (named.real.contains(scan_->workspace)) return true;
        if (!scan_->workspace.contains(named.real)) return false;
        if (named.exists() && named.use.extent == PathUse::Extent::content && !named.is_glob()) {
            checker_->block(named.use.stage, "protected-path",
                            formatted("reads {}, and the profile isolated shows no workspace", named.shown()),
                            flag_for("--read", named.real), named.use.typed);
        }
        return true;
    }

    Checker* checker_;
    const Scan* scan_;
    std::set<Path> written_;  // what is read there is the command's own
    std::set<Path> worked_in_;
};

}  // namespace

bool acts_on_entry(const PathUse& use) {
    return use.extent >= PathUse::Extent::entry && use.pattern.empty() && !use.typed.ends_with('/') &&
           !use.typed.ends_with('.');
}

NamedPath::NamedPath(const PathUse& named, const Scan& scan) : use(named), real(named.path) {
    const auto seen = scan.paths.find(use.path);
    if (seen == scan.paths.end()) return;
    kind = seen->second.kind;
    real = seen->second.target.value_or(use.path);
    const auto parent = acts_on_entry(use) ? scan.paths.find(use.path.parent()) : scan.paths.end();
    if (parent != scan.paths.end()) real = parent->second.target.value_or(parent->first) / use.path.name();
}

std::string NamedPath::shown() const {
    return (real / use.pattern).text();
}

bool refuse_secret(Checker& checker, const NamedPath& named) {
    const PathUse& use = named.use;
    const bool writes = use.mode == PathUse::Mode::write;
    const bool shown = checker.files.host_path(named.real) == named.real;
    auto found = shown ? std::nullopt : secret_at_or_above(checker, named);
    const bool only_name = use.extent == PathUse::Extent::name;
    if (found) {
        // A mask can be listed, and what is not there is no credential.
        const auto* rule = checker.files.mount_for(named.real);
        const bool masked = rule != nullptr && rule->second.hides();
        if ((only_name && masked) || (!writes && named.kind == FileKind::absent)) return false;
    } else if (!only_name) {
        found = secret_matching(checker, named);
    }
    if (!found || (found->second.kind != FileKind::file && found->second.kind != FileKind::directory))
        return false;

    const auto& [path, secret] = *found;
    const std::string subject = named.is_glob() ? path.text() : named.real.text();
    const char* verb = writes ? "writes to" : "reads";
    if (!writes && shows_stand_ins(checker, path, secret)) return false;
    if (const auto credential = credential_hidden_by(checker.policy, secret.pattern)) {
        checker.block(use.stage, "credential-access",
                      formatted("{} {}, the `from` file of the credential {}", verb, subject, *credential),
                      writes ? "change that file outside the sandbox"
                             : formatted("use ${}, which holds the stand-in", *credential),
                      use.typed);
        return true;
    }
    if (secret.rule == "deny") {
        checker.block(use.stage, "credential-access",
                      formatted("{} {}, which the policy denies ({})", verb, subject, secret.pattern),
                      "leave that path alone, or remove the deny pattern", use.typed);
        return true;
    }
    std::string fix = flag_for("--reveal", path);
    if (!checker.scan.workspace.contains(path))
        fix += ' ' + flag_for(writes ? "--write" : "--read", named.real);
    checker.block(use.stage, "credential-access",
                  formatted("{} {}, which is hidden as a secret ({})", verb, subject, secret.rule), fix,
                  use.typed);
    return true;
}

bool is_cache(const Path& path, const Path& home) {
    if (!home.contains(path)) return false;
    for (const std::string_view cache :
         {".cache", ".npm", ".ccache", ".cargo/registry", ".cargo/git", ".m2/repository", ".gradle/caches",
          ".ivy2/cache", "go/pkg", ".nuget/packages", ".yarn/cache", ".yarn/berry/cache", ".pnpm-store",
          ".local/share/pnpm/store", ".bun/install/cache", ".composer/cache", ".pub-cache"}) {
        if ((home / cache).contains(path)) return true;
    }
    return false;
}

void check_paths(Checker& checker) {
    PathChecker(checker).check_all();
}

}  // namespace sbxc::checks
