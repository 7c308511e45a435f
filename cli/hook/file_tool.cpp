// The answer for a tool that reads, writes, lists or searches files. The call is compiled as the shell
// redirections that do the same, so the policy decides on it as on a command.
#include <algorithm>
#include <filesystem>

#include "backends/backend.h"
#include "cli/agents/manifest_store.h"
#include "cli/hook/answer.h"
#include "cli/hook/approval.h"
#include "cli/hook/errors.h"
#include "cli/hook/file_view.h"
#include "cli/hook/instructions.h"
#include "cli/hook/tool_text.h"
#include "compiler/base/format.h"
#include "compiler/base/limits.h"
#include "compiler/base/native_path.h"
#include "compiler/base/text.h"
#include "compiler/glob/glob.h"

namespace sbxc::hook {
namespace {

// Hosts trim a path, and some decode it as a URL. The path that they are given must survive that.
bool may_be_misread(const Host& host, const std::string& text) {
    const bool decodes = host.name == HostName::gemini && contains(text, "%");
    return decodes || !is_utf8(text) || text.find_first_of("\r\n") != std::string::npos ||
           ends_in_space(text);
}

// Some hosts take another name for the member that the hook judges, as Copilot CLI takes `path` for `paths`.
void refuse_other_path_members(const Tool& tool, const Value& input) {
    constexpr auto endings =
        spellings("path", "paths", "dir", "directory", "file", "files", "filename", "patch");
    for (const Value::Member& member : input.members()) {
        const auto ends_key = [key = to_lower(member.key)](std::string_view end) {
            return key.ends_with(end);
        };
        const bool holds_text =
            member.value.kind() == Value::Kind::string || member.value.kind() == Value::Kind::array;
        if (member.key != tool.key && holds_text && std::ranges::any_of(endings, ends_key)) {
            throw Error(errors::file_access,
                        formatted("the hook does not know `{}` of {}", member.key, tool.name),
                        formatted("use `{}`", tool.key));
        }
    }
}

// A message starts with the words of the command that it is about, and here those are ours.
std::string about_tool(const std::string& message, std::string_view tool) {
    const auto end = message.find("` ");
    return message.starts_with("`: ") && end != std::string::npos
               ? formatted("{}{}", tool, message.substr(end + 1))
               : message;
}

class FileCall {
public:
    FileCall(const Conversation& conversation, const ToolCall& call)
        : conversation_(&conversation),
          call_(&call),
          tool_(call.tool),
          access_(tool_->use == Tool::Use::write || tool_->use == Tool::Use::patch ? Access::write
                                                                                   : Access::read),
          input_(call.input),
          scanner_(cli::make_scanner(false)) {}

    Answer answer() {
        refuse_other_path_members(*tool_, input_);
        const std::vector<std::string> typed = typed_paths();
        std::vector<Path> asked;
        std::string text;
        for (const std::string& name : typed) {
            asked.push_back(inside_path(name));
            if (!is_hosts_own(asked.back()))
                text += formatted(": {} {}\n", access_ == Access::write ? '>' : '<',
                                  shell_quote(asked.back().text()));
        }
        if (text.empty()) return finish({}, typed, asked);

        Manifest manifest = compile(text);
        const FileView view(*conversation_, manifest, *scanner_);
        std::vector<Path> opened;
        std::vector<std::string> names;
        for (const Path& path : asked) {
            opened.push_back(is_hosts_own(path) ? path : view.host_path(path, access_));
            names.push_back(path.text());
            check_instruction_files(*conversation_, view, *scanner_, *call_, opened.back());
        }
        if (access_ == Access::write) {
            check_written_instructions(*conversation_, view, *scanner_, *call_, opened,
                                       tool_->use == Tool::Use::patch ? patch_text().text() : "");
        }
        if (tool_->use == Tool::Use::search) keep_search_from_hidden_files(view, opened);

        const Sandbox sandbox = parse_sandbox(manifest);
        if (access_ == Access::write)
            check_launcher_is_out_of_reach(conversation_->location.workspace, sandbox);
        for (Concern& concern : manifest.info.concerns)
            concern.message = about_tool(concern.message, tool_->name);
        Answer answer = settle(*conversation_, formatted("{} {}", tool_->name, shell_join(names)),
                               manifest.info, sandbox);
        // Within the policy, the host still asks what it would ask without the hook.
        if (manifest.info.decision == Decision::allow && opened == asked) answer.decision.reset();
        if (opened != asked && asked.size() == 1) {
            answer.note =
                formatted("sbxc: shell commands have this file at {}. To edit it with a tool, name it {}",
                          printable(asked[0].text()), printable(opened[0].text()));
        }
        return finish(std::move(answer), typed, opened);
    }

private:
    [[nodiscard]] bool takes_directory() const {
        return tool_->use == Tool::Use::list || tool_->use == Tool::Use::search;
    }

    // A directory of the host's, such as a skill's, may hold a secret that only a scan finds.
    [[nodiscard]] bool is_hosts_own(const Path& path) const {
        if (tool_->use == Tool::Use::search && scanner_->examine(path).kind == FileKind::directory)
            return false;
        return is_hosts_own_file(*conversation_, real_path(*scanner_, path), access_);
    }

    [[nodiscard]] std::string glob() const {
        const Value* given = input_.find(tool_->second_key);
        return given != nullptr ? given->text() : "";
    }

    // Copilot CLI gives a patch as the whole input.
    Value& patch_text() {
        Value* member = input_.find(tool_->key);
        return member != nullptr ? *member : input_;
    }

    std::vector<std::string> typed_paths() {
        if (tool_->use == Tool::Use::patch) return paths_in_patch(patch_text().text());
        if (tool_->use == Tool::Use::prompt) return mentioned_files();
        if (tool_->use == Tool::Use::list) move_globs_directory_to_path();
        const Document document{"the tool's input", input_};
        if (!takes_directory()) return {Field(document).at(tool_->key).text()};
        std::vector<std::string> paths;
        if (const auto given = Field(document).find(tool_->key)) {
            for (const Field& item : given->one_or_many()) paths.push_back(item.text());
        }
        return paths.empty() ? std::vector<std::string>{""} : paths;
    }

    // opencode starts at the top of the repository, or without one at the root.
    [[nodiscard]] std::vector<std::string> mentioned_files() const {
        const Location& location = conversation_->location;
        const auto exists = [this](const Path& path) {
            return scanner_->examine(path).kind != FileKind::absent;
        };
        const Path top = exists(location.workspace / ".git") ? location.workspace : Path();
        const Document document{"the tool's input", input_};
        std::set<std::string> files;
        for (const std::string& mention : mentions_in(Field(document).at(tool_->key).text())) {
            for (const Path& start : {top, location.cwd}) {
                const auto path = start.resolve(mention, location.home);
                if (path && exists(*path)) files.insert(path->text());
            }
        }
        return {files.begin(), files.end()};
    }

    // A listing of `/etc/*.conf` is one of /etc.
    void move_globs_directory_to_path() {
        const std::string pattern = glob();
        const auto slash = pattern.rfind('/', pattern.find_first_of("*?[{"));
        if (slash != std::string::npos && pattern.starts_with('/')) {
            input_.set(std::string(tool_->key), pattern.substr(0, slash + 1));
            input_.set(std::string(tool_->second_key), pattern.substr(slash + 1));
            changed_ = true;
        }
        if (contains(glob(), "../") || contains(glob(), "{/") || contains(glob(), ",/")) {
            throw Error(errors::file_access, formatted("the pattern {} leaves its directory", pattern),
                        formatted("name the directory in `{}`", tool_->key));
        }
    }

    // The model may have learned where the conversation's /tmp really is.
    [[nodiscard]] Path inside_path(const std::string& typed) const {
        const Location& location = conversation_->location;
        if (typed.size() > limits::path_bytes)
            throw Error(errors::limit_exceeded, "the path is longer than any file's", "name a file");
        const auto path =
            trim(typed).empty() ? location.cwd : location.cwd.resolve(trim(typed), location.home);
        if (!path)
            throw Error(errors::invalid_field, formatted("\"{}\" is not a path", typed), "name a file");
        for (Path at = *path; !at.is_root(); at.ascend()) {
            if (conversation_->owns(at))
                return (at.parent().name() == "temp" ? Path::posix("/tmp") : location.home) / path->below(at);
        }
        return *path;
    }

    [[nodiscard]] Manifest compile(const std::string& text) const {
        try {
            return conversation_->compile(text).manifest;
        } catch (const Error& error) {
            if (!error.message().starts_with("`: ")) throw;
            throw Error(error.code(), about_tool(error.message(), tool_->name), error.fix());
        }
    }

    void keep_search_from_hidden_files(const FileView& view, const std::vector<Path>& directories) {
        std::set<std::string> names;
        for (const Path& directory : directories) {
            for (const std::string& name : view.hidden_below(directory)) {
                if (may_select(glob(), directory, name)) names.insert(name);
            }
        }
        if (names.empty()) return;
        const auto exclusion = glob_that_excludes(names);
        if (!glob().empty() || !conversation_->host.excludes_by_glob || !exclusion) {
            throw Error(errors::file_access,
                        formatted("this search would read {}, which is hidden", *names.begin()),
                        formatted("search with grep in the shell, or set `{}` to a glob such as *.c",
                                  tool_->second_key));
        }
        input_.set(std::string(tool_->second_key), *exclusion);
        changed_ = true;
    }

    // A search's filter is a glob of names in some hosts, and of paths in others. In doubt, it selects.
    static bool may_select(const std::string& filter, const Path& directory, const std::string& hidden) {
        const auto file = to_native((directory / hidden).text());
        if (filter_may_match(filter, hidden)) return true;
        std::error_code failure;
        if (!std::filesystem::is_directory(file, failure)) return false;
        for (std::filesystem::recursive_directory_iterator entry(file, failure), end;
             !failure && entry != end; entry.increment(failure)) {
            const auto below = entry->path().lexically_relative(file).generic_u8string();
            if (filter_may_match(filter, hidden + '/' + std::string(below.begin(), below.end()))) return true;
        }
        return static_cast<bool>(failure);
    }

    // Gives the tool the very paths that were judged, since each host has its own way with a relative one.
    Answer finish(Answer answer, const std::vector<std::string>& typed, const std::vector<Path>& opened) {
        std::vector<std::string> texts;
        for (const Path& path : opened) {
            if (may_be_misread(conversation_->host, path.text()))
                throw Error(errors::file_access, formatted("this tool may misread the path {}", path.text()),
                            "use a shell command");
            texts.push_back(path.text());
        }
        const bool is_default = typed == std::vector<std::string>{""} &&
                                conversation_->host.name != HostName::gemini &&
                                opened[0] == conversation_->location.cwd;
        if (texts != typed && !is_default) {
            changed_ = true;
            if (tool_->use == Tool::Use::prompt) {
                throw Error(errors::file_access,
                            "the host would add another file to this prompt than a command sees",
                            "name the file without the @");
            }
            if (tool_->use == Tool::Use::patch) {
                patch_text() = with_paths_in_patch(patch_text().text(), texts);
            } else {
                input_.set(std::string(tool_->key),
                           texts.size() == 1 ? Value(texts[0]) : Value::array_of(texts));
            }
        }
        if (changed_) answer.input = input_;
        return answer;
    }

    const Conversation* conversation_;
    const ToolCall* call_;
    const Tool* tool_;
    Access access_;
    Value input_;
    bool changed_ = false;
    std::unique_ptr<Scanner> scanner_;
};

}  // namespace

Answer answer_file_tool(const Conversation& conversation, const ToolCall& call) {
    return FileCall(conversation, call).answer();
}

}  // namespace sbxc::hook
