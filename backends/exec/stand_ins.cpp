#include "backends/exec/stand_ins.h"

#include <algorithm>

#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"
#include "compiler/scan/sensitive/git_files.h"
#include "compiler/scan/sensitive/secret_names.h"
#include "compiler/scan/sensitive/staged_objects.h"

namespace sbxc {
namespace {

// A stand-in cannot be written to. A file of the same name in another repository can, and passes unchanged.
constexpr std::string_view stand_in_filter = R"([filter "sbxc-hidden"]
	clean = "if test -w %f; then cat; else git cat-file blob :%f; fi"
	smudge = cat
	required = true
)";

std::string stand_in_text(const Path& path, std::string_view rule) {
    if (rule == "dotenv" || certain_secret_rule(path.name()) == "dotenv")
        return "# sbxc hides this file from the sandbox, since it may hold secrets. --reveal shows it.\n";
    // A comment would be taken for the key or the password itself.
    return path.name().ends_with(".json") ? "{}\n" : "";
}

// A pattern of gitattributes cannot escape a space.
std::string attributes_pattern(std::string name) {
    std::ranges::replace_if(
        name, [](char byte) { return contains("\\*[ \t\r\n", std::string_view(&byte, 1)); }, '?');
    return '/' + name;
}

}  // namespace

StandIns::StandIns(const Sandbox& sandbox, const SensitivePaths& sensitive)
    : git_can_write_(sandbox.launch_options.scan_rules.git == GitLevel::full) {
    for (const auto& [name, credential] : sandbox.network.credentials) {
        if (credential.from) credentials_.emplace(escape_glob(credential.from->text()), name);
    }
    for (const auto& [inside, rule] : sandbox.files.rules()) {
        if (rule.kind != MountKind::hidden_file) continue;
        if (sandbox.launch_options.generated.contains(inside)) {
            redacted_.insert(inside);
            continue;
        }
        const auto parent = sandbox.files.host_path(inside.parent());
        if (!parent) continue;
        const Path host = *parent / inside.name();
        if (is_loose_object(host, sensitive)) {
            objects_[inside] =
                git_can_write_ || sandbox.files.can_write_host(host.parent().parent() / "pack");
            continue;
        }
        Hidden& hidden = hidden_[inside];
        if (const auto found = sensitive.secrets.find(host); found != sensitive.secrets.end()) {
            const Secret& secret = found->second;
            hidden.secret = {secret.kind, secret.rule, secret.pattern};
            hidden.is_tracked = secret.committed || !secret.tracked_hidden.empty();
        } else {
            hidden.is_tracked = true;  // nothing says that it is not
        }
        if (const auto tree = work_tree_of(host, sensitive, sandbox.launch_options.scan_rules.trees))
            hidden.name_in_repository = host.below(*tree);
    }
}

// Any implementation of git would stage what it can read of a file that is tracked, or not ignored.
StandIn StandIns::at(const Path& inside) const {
    if (const auto object = objects_.find(inside); object != objects_.end())
        return {loose_object_stand_in(object->second)};
    const auto found = hidden_.find(inside);
    if (git_can_write_ && (found == hidden_.end() || found->second.is_tracked)) return {.readable = false};
    return {stand_in_text(inside, found == hidden_.end() ? "" : found->second.secret.rule)};
}

void StandIns::add_git_filter(Sandbox& sandbox) const {
    auto& generated = sandbox.launch_options.generated;
    const auto config = generated.find(own_directory() / "gitconfig");
    std::string lines;
    for (const auto& [inside, hidden] : hidden_) {
        if (!hidden.name_in_repository.empty() && at(inside).readable)
            lines += attributes_pattern(hidden.name_in_repository) + " filter=sbxc-hidden\n";
    }
    if (config == generated.end()) return;
    // It would fail on the hidden object, and leave a gc.log that also stops it outside.
    if (git_can_write_ && !objects_.empty())
        config->second.content += "[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n";
    if (lines.empty()) return;
    // Git reads one such file. The config goes on to name a copy of the user's, if there is any.
    const Path attributes = own_directory() / git_attributes_name;
    generated.try_emplace(attributes);
    for (auto& [path, file] : generated) {
        if (path.text().starts_with(attributes.text())) file.content += '\n' + lines;
    }
    std::string& text = config->second.content;
    text = formatted("[core]\n\tattributesFile = {}\n{}{}", attributes.text(), text, stand_in_filter);
}

std::string StandIns::describe_reads(const std::set<Path>& opened, const Path& cwd) const {
    constexpr std::size_t max_names = 3;
    std::vector<Path> read;
    std::ranges::set_difference(opened, redacted_, std::back_inserter(read));
    std::erase_if(read, [this](const Path& path) { return objects_.contains(path); });
    if (read.empty()) return {};
    std::ranges::stable_partition(read, [&cwd](const Path& path) { return path.parent() == cwd; });
    std::vector<std::string> names;
    for (const auto& path : std::span(read).first(std::min(read.size(), max_names)))
        names.push_back(cwd.contains(path) ? path.below(cwd) : path.text());

    const auto found = hidden_.find(read.front());
    const Secret secret = found == hidden_.end() ? Secret() : found->second.secret;
    // A pattern without a slash would show that name at any depth.
    std::string fix =
        formatted("--reveal {} shows it",
                  shell_quote(escape_glob((cwd.contains(read.front()) ? "./" : "") + names.front())));
    if (secret.rule == "deny") fix = formatted("the deny pattern {} hides it", secret.pattern);
    if (const auto credential = credentials_.find(secret.pattern); credential != credentials_.end())
        fix = formatted("it is the `from` file of the credential {}, and shows no other values",
                        credential->second);
    if (read.size() == 1)
        return formatted("the command read {}, which is hidden, and got a stand-in; {}", names.front(), fix);
    return formatted(
        "the command read {}{}, which are hidden, and got stand-ins; for the first, {}", join(names, ", "),
        read.size() > names.size() ? formatted(" and {} more", read.size() - names.size()) : "", fix);
}

}  // namespace sbxc
