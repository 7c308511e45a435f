#include "backends/held/instructions.h"

#include <algorithm>

#include "compiler/base/error.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"
#include "compiler/scan/sensitive/name_rules.h"

namespace sbxc::held {
namespace {

using Step = InstructionLeak::Step;

constexpr std::uint64_t max_original_bytes = 16 * limits::mebibyte;
// Taking one way can bare another. After so many rounds the way's first file goes as a whole.
constexpr int careful_rounds = 8;

std::optional<std::string> instruction_text(const std::optional<Content>& content) {
    if (!content) return "";
    return content->size > max_instruction_bytes ? std::nullopt : std::optional(content->text());
}

std::string without_importing_lines(std::string_view text, const std::set<std::string>& imports) {
    const auto is_taken = [&imports](const std::string& name) { return imports.contains(name); };
    std::string rest;
    while (!text.empty()) {
        const auto line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        if (const auto found = imports_in(line); found && std::ranges::none_of(*found, is_taken))
            rest += line;
        text.remove_prefix(line.size());
    }
    return rest;
}

}  // namespace

PlantedInstructions::PlantedInstructions(const Sandbox& sandbox, Path workspace, Path home, Scanner& scanner,
                                         Holder& holder)
    : sandbox_(sandbox),
      workspace_(std::move(workspace)),
      home_(std::move(home)),
      scanner_(scanner),
      holder_(holder) {
    CachedFileSystem host = scanner.look();
    const auto is_secret = [&](const Resolved& target) {
        for (const auto& [link, text] : target.links) remember(link, Content::of_text(text, 0777, true));
        // The user may make such a file during the run.
        return (!target.exists() && !sandbox.files.can_write_host(target.real)) ||
               is_kept_from(sandbox, workspace_, target);
    };
    const auto text_of = [&](const Resolved& target) {
        auto text = text_on_disk(host, target);
        // The scan knows no more of the mode, so a file comes back for its owner alone.
        if (text && target.kind == FileKind::file)
            remember(target.real, Content::of_text(*text, host.status(target.real).executable ? 0700 : 0600));
        return text;
    };
    InstructionReader reader(host, workspace_, home_, is_secret, text_of);
    for (const Path& place : scanner.instructions()) {
        if (is_in_package(place)) continue;
        for (const auto& leak : reader.leaks_from(place))
            known_[leak.target].insert(instructed_directory(place));
    }
}

bool PlantedInstructions::is_in_package(const Path& place) const {
    for (Path at = place.parent(); !at.is_root() && !at.contains(workspace_); at.ascend()) {
        if (is_package_directory(at)) return true;
    }
    return false;
}

void PlantedInstructions::remember(const Path& path, const Content& content) {
    if (remembered_bytes_ <= max_original_bytes && originals_.try_emplace(path, content).second)
        remembered_bytes_ += content.size;
}

bool PlantedInstructions::concerns(const Path& path) const {
    std::vector<Path> places;
    if (!path.is_root()) add_instruction_places(path.parent(), {path.name(), EntryKind::link}, places);
    return !places.empty() || originals_.contains(path);
}

std::vector<InstructionLeak> PlantedInstructions::find_new_leaks(const std::vector<Path>& places,
                                                                 std::int64_t started) {
    CachedFileSystem host = scanner_.look();
    const auto is_changed = [&](const Step& step) {
        return host.status(step.path).version.changed >= started;
    };
    // A secret may have come during the run, or have been moved with its directory. Only a scan tells, and
    // prose or a file that was in view at the launch is not worth one.
    std::optional<SensitivePaths> now;
    const auto is_secret = [&](const Resolved& target) {
        if (is_kept_from(sandbox_, workspace_, target)) return true;
        const Path& file = target.real;
        if (target.kind != FileKind::file || (originals_.contains(file) && !is_changed({file})) ||
            (file.name().ends_with(".md") && scanner_.relevance(file) == Relevance::none &&
             host.status(file).link_count == 1))
            return false;
        try {
            if (!now) now = scanner_.rescan(Rescan::Depth::secrets_too).sensitive;
        } catch (const Error&) {  // the command has made too many
            now.emplace().secrets.emplace(workspace_, Secret());
        }
        return is_hidden(now->secrets, file);
    };
    InstructionReader reader(host, workspace_, home_, is_secret, [](const Resolved& target) {
        return instruction_text(target.kind == FileKind::file ? open_entry(target.real) : std::nullopt);
    });
    std::vector<InstructionLeak> leaks;
    for (const Path& place : places) {
        if (is_in_package(place) && !is_changed({place})) continue;
        const Path directory = instructed_directory(place);
        for (auto& leak : reader.leaks_from(place)) {
            const auto known = known_.find(leak.target);
            const bool is_moved = directory != workspace_ && std::ranges::none_of(leak.way, is_changed);
            if (known != known_.end() &&
                (known->second.contains(directory) || known->second.contains(workspace_) || is_moved))
                continue;
            // Without a link or an import, the instruction file is itself hidden, or too large.
            if (leak.way.empty() && leak.is_unchecked) leak.way.push_back({leak.target});
            leaks.push_back(std::move(leak));
        }
    }
    return leaks;
}

void PlantedInstructions::hold(const std::vector<Path>& places, const Guards& guards, std::int64_t started,
                               std::int64_t quiet) {
    const auto is_out_of_reach = [&](const Step& step) {
        return !guards.can_write(step.path) || guards.protects(step.path);
    };
    const auto is_unchanged = [&](const Step& step) {
        return scanner_.disk().status(step.path).version.changed < started;
    };
    const auto is_the_hosts = [&](const Step& step) {
        const auto born = birth_time(step.path);
        return born && *born > quiet && *born <= scanner_.disk().now();
    };
    for (int round = 1; round <= 2 * careful_rounds; ++round) {
        std::map<Path, Culprit> culprits;
        for (auto& leak : find_new_leaks(places, started)) {
            std::erase_if(leak.way, is_out_of_reach);
            // If no step has changed, a directory has been moved.
            auto steps = leak.way;
            if (!std::ranges::all_of(steps, is_unchanged)) std::erase_if(steps, is_unchanged);
            std::erase_if(steps, is_the_hosts);
            if (steps.empty()) continue;
            const Step step = round <= careful_rounds ? steps.back() : Step{leak.way.front().path};
            const Culprit first{formatted("through {}, an agent's host would load {}", leak.file.name(),
                                          printable(leak.describe_target()))};
            Culprit& culprit = culprits.try_emplace(step.path, first).first->second;
            if (!step.import.empty()) culprit.imports.insert(step.import);
        }
        if (culprits.empty()) return;
        if (round > careful_rounds) originals_.clear();
        for (const auto& [path, culprit] : culprits) take(path, culprit);
    }
}

// A file keeps its other lines. In the place of a link comes what was there at the launch.
void PlantedInstructions::take(const Path& path, const Culprit& culprit) {
    const auto content = culprit.imports.empty() ? std::nullopt : open_entry(path);
    const std::string text = instruction_text(content).value_or("");
    if (const std::string rest = without_importing_lines(text, culprit.imports); content && rest != text) {
        holder_.take({path, culprit.reason + "; the other lines stay in place"},
                     Content::of_text(rest, content->mode));
        return;
    }
    auto original = originals_.extract(path);
    holder_.take({path, culprit.reason}, original ? std::optional(original.mapped()) : std::nullopt);
}

}  // namespace sbxc::held
