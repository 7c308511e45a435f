#include "backends/denials/classify.h"

#include <algorithm>

#include "backends/denials/noise.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"
#include "compiler/model/host_rule.h"
#include "compiler/scan/fs/cached_file_system.h"

namespace sbxc::denials {
namespace {

using GrantKey = PolicyGrant::Key;
using FileKindOfAccess = FileAccess::Kind;

constexpr std::size_t min_grants_to_merge = 3;
// Each is checked against the rules for secrets, which takes a moment.
constexpr std::size_t max_denials = 2000;

std::string verb_for(FileAccess::Kind kind) {
    constexpr auto verbs =
        spellings("find", "list", "read", "run", "connect to", "write", "create", "create", "remove");
    return std::string(verbs.at(static_cast<std::size_t>(kind)));
}

class FileClassifier {
public:
    FileClassifier(const AccessLog& log, const Sandbox& sandbox, const ManifestInfo& info, Refusals& refusals)
        : log_(log),
          sandbox_(sandbox),
          files_(sandbox.files),
          info_(info),
          refusals_(refusals),
          host_(refusals.scanner().look()),
          noise_(log, info.home, info.workspace) {}

    std::optional<Denial> classify(const FileAccess& access) {
        if (!access.on_host || (access.changes() && log_.done_by_broker.contains(access.path)))
            return std::nullopt;
        const Resolved target = host_.resolve(access.path);
        // A link must not tell of the host's processes, which no grant shows.
        if (Path::posix("/proc").contains(target.real)) return std::nullopt;
        const auto weight = noise_.weigh(access, target.kind == FileKind::directory);
        if (weight == NoiseFilter::Weight::noise) return std::nullopt;
        Denial denial{Denial::Kind::missing, access.path.text(), verb_for(access.kind), access.program,
                      "not in the sandbox"};
        denial.is_optional = weight == NoiseFilter::Weight::optional;
        denial.only_looked = access.kind == FileKindOfAccess::look;
        denial.order = access.order;

        const auto* mount = files_.mount_for(target.real);
        bool is_denied = false;
        if (mount != nullptr && mount->second.hides() && mount->first != own_directory().parent()) {
            is_denied = explain_hidden(access, *mount, denial);
        } else if (access.changes() && (access.found || access.has_parent)) {
            is_denied = explain_unwritable(access, target, denial);
        } else {
            is_denied = explain_missing(access, target, denial);
        }
        return is_denied ? std::optional(std::move(denial)) : std::nullopt;
    }

private:
    [[nodiscard]] const Reason* reason_for(const Path& path) const {
        const auto found = info_.reasons.lower_bound({Reason::Topic::path, path.text(), {}, {}});
        return found != info_.reasons.end() && found->subject == path.text() ? &*found : nullptr;
    }

    std::optional<std::string> as_from_file(const Path& real) {
        for (const auto& [name, credential] : sandbox_.network.credentials) {
            if (credential.from && host_.resolve(*credential.from).real == real)
                return formatted("it is the `from` file of the credential {}", name);
        }
        return std::nullopt;
    }

    bool explain_hidden(const FileAccess& access, const MountTable::Entry& mask, Denial& denial) {
        if (access.found && denial.only_looked) return false;
        const Reason* reason = reason_for(mask.first);
        const std::string rule = reason != nullptr ? reason->text : "a secret";
        const bool is_redacted = contains(rule, "without its credentials");
        if (is_redacted && !access.changes()) return false;
        denial.kind = Denial::Kind::hidden;
        denial.rule = formatted("hidden ({})", rule);
        denial.is_optional = denial.only_looked;
        if (rule == "socket" && access.kind == FileKindOfAccess::connect) {
            denial.kind = Denial::Kind::socket;
            denial.grant = {GrantKey::socket, mask.first.text()};
        } else if (reason != nullptr && reason->source != Reason::Source::secret) {
            denial.refusal = as_from_file(mask.first).value_or("the policy hides it");
        } else if (!is_redacted) {
            denial.grant = {GrantKey::reveal, escape_glob(mask.first.text())};
        }
        return true;
    }

    // What the call changes: a file's content, or the directory that holds its name.
    static Path changed_by(const FileAccess& access, const Resolved& target, const Path& path) {
        const bool is_content =
            access.kind == FileKindOfAccess::write ||
            (access.kind == FileKindOfAccess::create && target.kind == FileKind::file && !access.found);
        return is_content ? path : path.parent();
    }

    bool explain_unwritable(const FileAccess& access, const Resolved& target, Denial& denial) {
        const auto* mount = files_.mount_for(target.real);
        if (mount != nullptr && mount->second.kind == MountKind::scratch)
            return explain_private_write(target, denial);
        if (mount != nullptr && mount->second.kind != MountKind::read && !mount->second.hides()) return false;
        denial.kind = Denial::Kind::read_only;
        const Reason* reason = mount == nullptr ? nullptr : reason_for(mount->first);
        denial.rule = formatted("read-only ({})", reason != nullptr ? reason->text : "not granted");
        if (reason != nullptr &&
            (reason->text == "git: readonly" || reason->text == "the workspace's git directory")) {
            denial.grant = {GrantKey::git, "full"};
            const std::string rest = target.real.below(mount->first);
            if (rest.starts_with("hooks/") || rest.starts_with("config")) {
                denial.grant.reset();
                denial.refusal = "git outside the sandbox would run or obey it";
            }
        } else if (reason != nullptr && reason->source == Reason::Source::protection) {
            denial.refusal = "a tool outside the sandbox would run or obey it";
        } else if (mount != nullptr && sandbox_.launch_options.pins.contains(mount->first)) {
            denial.refusal = "it is pinned";
        } else {
            denial.grant = {GrantKey::write, changed_by(access, target, target.real).text()};
            if (reason != nullptr && reason->text.starts_with("toolchain"))
                denial.refusal = "programs outside the sandbox run what is there";
        }
        return true;
    }

    // The write works, but the host's directory of that name never gets it.
    bool explain_private_write(const Resolved& target, Denial& denial) {
        const Path place = target.kind == FileKind::absent ? target.real.parent() : target.real;
        if (!info_.home.contains(place) || refusals_.is_too_wide(place) || denial.is_optional ||
            denial.verb == "remove" || target.kind == FileKind::directory) {
            return false;
        }
        denial.rule = "not in the sandbox, so the write went to the private home";
        denial.grant = {GrantKey::write, place.text()};
        return true;
    }

    // A grant must name the way through each link that the sandbox lacks, or that link would stay missing.
    Path path_to_grant(const Resolved& target) {
        Path best = target.real;
        std::size_t most_links = 0;
        for (const auto& [link, text] : target.links) {
            if (files_.host_path(link) == link || files_.rules().contains(link)) continue;
            const Resolved from_here = host_.resolve(link);
            if (!from_here.real.contains(target.real) || from_here.links.size() <= most_links) continue;
            most_links = from_here.links.size();
            best = link / target.real.below(from_here.real);
        }
        return best;
    }

    bool explain_missing(const FileAccess& access, const Resolved& target, Denial& denial) {
        const Path path = path_to_grant(target);
        if (files_.host_path(path) == path || (access.found && access.kind != FileKindOfAccess::list))
            return false;
        if (access.kind == FileKindOfAccess::make_directory && target.exists()) return false;
        const bool is_own = access.found && !path.contains(info_.home) && !path.contains(info_.workspace) &&
                            refusals_.is_too_wide(path);
        if (is_own) return false;
        denial.is_optional = denial.is_optional || (denial.only_looked && refusals_.is_too_wide(path));
        if (target.kind == FileKind::socket) {
            denial.kind = Denial::Kind::socket;
            denial.grant = {GrantKey::socket, path.text()};
        } else if (target.kind == FileKind::device ||
                   (target.kind == FileKind::directory && path.text().starts_with("/dev/") &&
                    !path.text().starts_with("/dev/shm/"))) {
            denial.kind = Denial::Kind::device;
            denial.verb = "open";
            denial.grant = {GrantKey::device, path.text()};
        } else if (const auto rule = refusals_.secret_rule(target.real)) {
            denial.kind = Denial::Kind::hidden;
            denial.refusal = as_from_file(target.real).value_or(formatted("it is a secret ({})", *rule));
            denial.is_optional = denial.only_looked;
        } else if (access.changes()) {
            denial.grant = {GrantKey::write, changed_by(access, target, path).text()};
        } else {
            denial.grant = {GrantKey::read, path.text()};
        }
        return true;
    }

    const AccessLog& log_;
    const Sandbox& sandbox_;
    const MountTable& files_;
    const ManifestInfo& info_;
    Refusals& refusals_;
    CachedFileSystem host_;
    NoiseFilter noise_;
};

// The proxy's process reads what the command sends, so each value is parsed again here.
std::optional<PolicyGrant> grant_for_refusal(const OtherAccess& access) {
    const auto destination = Destination::parse(access.subject, std::nullopt);
    if (!destination) return std::nullopt;
    if (access.fix.starts_with("--allow-port "))
        return PolicyGrant{GrantKey::port, std::to_string(destination->port)};
    if (access.fix.starts_with("--allow-host ")) return PolicyGrant{GrantKey::host, destination->rule()};
    const auto address = Address::parse(split(access.fix, ' ').back());
    return address ? std::optional(PolicyGrant{GrantKey::address, address->text()}) : std::nullopt;
}

std::optional<Denial> classify_other(const OtherAccess& access, const AccessLog& log,
                                     const Sandbox& sandbox) {
    using Kind = OtherAccess::Kind;
    Denial denial{Denial::Kind::host, access.subject, "connect to", access.program, access.rule};
    denial.order = access.order;
    const bool has_proxy = sandbox.network.uses_proxy();
    const char* const without_proxy = has_proxy ? "it ignores the proxy, and only the host's network would do"
                                                : "name its host with --allow-host";
    switch (access.kind) {
        case Kind::refused_by_proxy: denial.grant = grant_for_refusal(access); break;
        case Kind::host_port:
            if (log.own_ports.contains(parse_port(access.subject).value_or(0))) return std::nullopt;
            denial.kind = Denial::Kind::port;
            denial.subject = "localhost:" + access.subject;
            denial.rule = "the host's loopback is not the sandbox's";
            denial.grant = {GrantKey::port, access.subject};
            break;
        case Kind::name_lookup:
            denial.verb = "reach";
            denial.subject = "a name server";
            [[fallthrough]];
        case Kind::direct:
            denial.rule = has_proxy ? "the only way out is the proxy" : "the network is off";
            denial.refusal = without_proxy;
            denial.is_optional = has_proxy;
            break;
        case Kind::user_namespace:
            if (sandbox.launch_options.syscall_filter.value_or(SyscallFilter{true}).user_namespaces)
                return std::nullopt;
            denial.grant = {GrantKey::user_namespaces, "true"};
            [[fallthrough]];
        case Kind::filtered_call:
            denial.kind = Denial::Kind::system_call;
            denial.verb = denial.grant ? "make a user namespace with" : "call";
            denial.rule = "the system call filter refuses it";
            if (!denial.grant) denial.refusal = "no policy permits it";
            break;
        case Kind::passed_by_proxy:
        case Kind::allowed_port: return std::nullopt;
    }
    return denial;
}

bool is_tree_grant(const Denial& denial) {
    return denial.can_be_proposed() && denial.grant->key <= GrantKey::write;
}

void absorb(Denial& into, const Denial& other) {
    if (into.subject != other.subject) into.count += other.count;
    into.order = std::max(into.order, other.order);
    into.is_optional = into.is_optional && other.is_optional;
    into.only_looked = into.only_looked && other.only_looked;
}

// By grant, so that a directory comes before what lies in it.
using TreeGrants = std::map<std::pair<GrantKey, Path>, Denial>;

void merge_siblings(TreeGrants& grants, Refusals& refusals) {
    for (bool has_merged = true; std::exchange(has_merged, false);) {
        std::map<TreeGrants::key_type, std::vector<const Denial*>> by_parent;
        for (const auto& [place, denial] : grants) {
            if (!denial.is_optional) by_parent[{place.first, place.second.parent()}].push_back(&denial);
        }
        for (const auto& [parent, children] : by_parent) {
            const PolicyGrant grant{parent.first, parent.second.text()};
            if (children.size() < min_grants_to_merge || grants.contains(parent) ||
                !refusals.against(grant).empty())
                continue;
            Denial merged = *children.front();
            merged.grant = grant;
            merged.count = 0;  // each child is counted when the directory takes it in
            grants.emplace(parent, std::move(merged));
            has_merged = true;
        }
    }
}

// The uppermost grant that makes this one needless.
Denial* covering_grant(TreeGrants& grants, const TreeGrants::key_type& place, bool is_optional) {
    Denial* cover = nullptr;
    for (Path at = place.second; !at.is_root(); at.ascend()) {
        for (const GrantKey key : {GrantKey::read, GrantKey::write}) {
            const auto found = grants.find({key, at});
            if (found != grants.end() && key >= place.first && found->first != place &&
                (is_optional || !found->second.is_optional)) {
                cover = &found->second;
            }
        }
    }
    return cover;
}

}  // namespace

Denials merge_by_directory(Denials denials, Refusals& refusals) {
    Denials merged;
    TreeGrants grants;
    for (auto& denial : denials) {
        if (is_tree_grant(denial)) {
            const auto [entry, is_new] =
                grants.try_emplace({denial.grant->key, Path::posix(denial.grant->value)}, denial);
            if (!is_new) absorb(entry->second, denial);
            continue;
        }
        const auto same = std::ranges::find_if(merged, [&denial](const Denial& other) {
            return other.grant == denial.grant && (denial.grant || other.subject == denial.subject);
        });
        if (same == merged.end()) {
            merged.push_back(std::move(denial));
        } else {
            absorb(*same, denial);
        }
    }
    // A grant makes the directories above it appear, which is all that a look at one of them needs.
    std::set<Path> above_grants;
    for (const auto& [place, denial] : grants) {
        for (Path at = place.second.parent(); !denial.is_optional && above_grants.insert(at).second;)
            at.ascend();
    }
    std::erase_if(grants, [&](const auto& entry) {
        return entry.second.only_looked && above_grants.contains(entry.first.second);
    });
    merge_siblings(grants, refusals);
    std::vector<const Denial*> kept;
    for (const auto& [place, denial] : grants) {
        Denial* cover = covering_grant(grants, place, denial.is_optional);
        if (cover == nullptr) {
            kept.push_back(&denial);
            continue;
        }
        const std::size_t count = cover->count + denial.count;
        absorb(*cover, denial);
        cover->count = count;
    }
    for (const Denial* denial : kept) merged.push_back(*denial);
    return merged;
}

Denials find_denials(const AccessLog& log, const std::set<Path>& opened_masks, const Sandbox& sandbox,
                     const ManifestInfo& info, Refusals& refusals) {
    Denials found;
    const auto take = [&](std::optional<Denial> denial) {
        if (!denial) return;
        if (denial->grant && denial->refusal.empty()) denial->refusal = refusals.against(*denial->grant);
        // Nobody should be led to copy such a flag.
        if (!denial->refusal.empty() && denial->grant && denial->grant->key <= GrantKey::write)
            denial->grant.reset();
        found.push_back(*std::move(denial));
    };
    for (const auto& access : log.others()) take(classify_other(access, log, sandbox));
    FileClassifier classifier(log, sandbox, info, refusals);
    for (const auto& mask : log.is_complete() ? std::set<Path>() : opened_masks)
        take(classifier.classify(
            {.kind = FileKindOfAccess::read, .path = mask, .found = true, .on_host = true}));
    for (const auto& access : log.files) {
        if (found.size() < max_denials) take(classifier.classify(access));
    }
    found = merge_by_directory(std::move(found), refusals);
    // A program that fails does so soon after its last denial.
    std::ranges::sort(found, std::greater(),
                      [](const Denial& denial) { return std::pair(!denial.is_optional, denial.order); });
    return found;
}

}  // namespace sbxc::denials
