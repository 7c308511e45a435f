#include "cli/hook/instructions.h"

#include <algorithm>
#include <filesystem>

#include "backends/denials/refusals.h"
#include "backends/os/files.h"
#include "cli/hook/errors.h"
#include "cli/hook/tool_text.h"
#include "compiler/base/format.h"
#include "compiler/base/native_path.h"
#include "compiler/base/text.h"

namespace sbxc::hook {
namespace {

constexpr auto instruction_names =
    spellings("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", "GEMINI.md", "CONTEXT.md");
constexpr std::size_t max_instruction_paths = 20'000;

class InstructionCheck {
public:
    InstructionCheck(const Conversation& conversation, const FileView& view, Scanner& scanner,
                     const ToolCall& call, const Path& path)
        : location_(&conversation.location), view_(&view), scanner_(&scanner), call_(&call) {
        // Gemini CLI loads them after its tool has written, so what is written counts.
        if (conversation.host.name == HostName::gemini && call.tool->use == Tool::Use::write)
            written_ = real_path(scanner, path);
    }

    void check_directory(const Path& directory) {
        const auto start = location_->cwd.resolve(call_->project.value_or("."));
        is_at_top_ = directory == location_->workspace || (start && directory.contains(*start));
        for (const auto name : instruction_names) add(directory / name, directory / name);
        add_rules(directory / ".claude/rules");
        while (!pending_.empty()) {
            const auto [file, origin] = pending_.back();
            pending_.pop_back();
            check_file(file, origin);
        }
    }

private:
    void add(const Path& file, const Path& origin) {
        if (seen_.insert(file).second) pending_.emplace_back(file, origin);
        if (seen_.size() > max_instruction_paths)
            throw Error(errors::file_access, formatted("{} leads to too many files", origin.text()),
                        "use a shell command");
    }

    void add_rules(const Path& directory) {
        namespace fs = std::filesystem;
        std::error_code failure;
        for (fs::directory_iterator entry(to_native(directory.text()), failure), end;
             !failure && entry != end; entry.increment(failure)) {
            const Path path = directory / from_native(entry->path().filename());
            if (path.name().ends_with(".md")) add(path, path);
            const PathInfo found = scanner_->examine(path);
            if (found.kind == FileKind::directory && listed_.insert(found.target.value_or(path)).second)
                add_rules(path);
        }
    }

    void check_file(const Path& file, const Path& origin) {
        std::error_code absent;
        const bool exists = std::filesystem::is_regular_file(to_native(file.text()), absent);
        if (!exists && !written_) return;
        const Path real = real_path(*scanner_, file);
        if (!exists && real != written_) return;
        if (exists && !view_->shows_as_it_is(real) && !may_be_the_users_own(real)) {
            throw Error(errors::file_access,
                        formatted("through {}, the host would also show {}, which a command cannot read",
                                  origin.text(), real.text()),
                        "take that link or @import out, or use a shell command");
        }
        std::string text = exists ? os::read_input(file.text()).bytes : "";
        if (real == written_) text = text_once_written(text, file);
        for (const std::string& name : imports_in(text)) {
            for (const Path& directory : {file.parent(), real.parent()}) {
                if (const auto path = directory.resolve(name, location_->home)) add(*path, origin);
            }
        }
    }

    // A replacement can join an import from parts, and the host matches the old text loosely.
    [[nodiscard]] std::string text_once_written(const std::string& before, const Path& file) const {
        if (const Value* content = call_->input.find("content"); call_->tool->name == "write_file")
            return content != nullptr ? content->text() : "";
        const Value* added = call_->input.find("new_string");
        if (!contains(before, "@") && (added == nullptr || !contains(added->text(), "@"))) return {};
        throw Error(errors::file_access,
                    formatted("the hook cannot tell what {} would import after this change", file.text()),
                    "write the whole file with write_file");
    }

    // The host has loaded those at the top as it started, and there people import notes from their home.
    bool may_be_the_users_own(const Path& real) {
        if (!is_at_top_ || location_->workspace.contains(real) || real.text().starts_with("/proc/") ||
            scanner_->examine(real).kind != FileKind::file)
            return false;
        denials::Refusals refusals(os::environment(), location_->home, location_->workspace,
                                   view_->scan_rules());
        return !refusals.secret_rule(real);
    }

    const Location* location_;
    const FileView* view_;
    Scanner* scanner_;
    const ToolCall* call_;
    std::optional<Path> written_;
    bool is_at_top_ = false;
    std::set<Path> seen_;
    std::set<Path> listed_;
    std::vector<std::pair<Path, Path>> pending_;  // each with the instruction file that leads to it
};

}  // namespace

void check_instruction_files(const Conversation& conversation, const FileView& view, Scanner& scanner,
                             const ToolCall& call, const Path& path) {
    if (conversation.host.name == HostName::codex) return;  // it loads them only as it starts
    InstructionCheck check(conversation, view, scanner, call, path);
    for (Path at : std::set{path, real_path(scanner, path)}) {
        for (; conversation.location.workspace.contains(at) && !at.is_root(); at.ascend())
            check.check_directory(at);
    }
}

}  // namespace sbxc::hook
