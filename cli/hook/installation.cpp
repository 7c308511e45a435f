#include "cli/hook/installation.h"

#include <filesystem>

#include "backends/os/files.h"
#include "cli/hook/codex_settings.h"
#include "cli/hook/file_view.h"
#include "compiler/base/format.h"
#include "compiler/base/hash.h"
#include "compiler/base/native_path.h"
#include "compiler/base/text.h"
#include "compiler/json/encoding.h"
#include "compiler/json/json.h"
#include "compiler/scan/fs/user_directories.h"
#include "compiler/toml/toml.h"

namespace sbxc::hook {
namespace {

// Longer than the hook's own limit, since most hosts go on with the call when a hook times out.
constexpr int timeout_seconds = 120;
constexpr std::string_view skill_shell_key = "disableSkillShellExecution";
constexpr std::string_view plugin_command_start = "const command = ";

constexpr std::string_view opencode_plugin =
    R"js(// Written by `sbxc hook install opencode`, and removed by `sbxc hook uninstall opencode`.
import { execFile } from "node:child_process";

const command = COMMAND;

function askSbxc(event) {
  return new Promise((resolve, reject) => {
    const done = (error, out, err) => (error ? reject(new Error(err || error.message)) : resolve(out));
    const hook = execFile("/bin/sh", ["-c", command], { cwd: event.cwd, maxBuffer: Infinity }, done);
    hook.stdin.on("error", () => {});
    hook.stdin.end(JSON.stringify(event));
  });
}

let config;

export const Sbxc = async ({ directory }) => ({
  config: async (merged) => void (config = merged),
  // opencode reads AGENTS.md again for each request, and a command may have made that a link to a secret.
  "chat.params": async ({ sessionID }) => {
    const event = { tool_name: "list", tool_input: { path: directory }, session_id: sessionID, cwd: directory };
    const answer = JSON.parse((await askSbxc(event).catch(() => "")) || "{}"); // without sbxc, no command runs
    if (answer.decision === "deny") throw new Error(answer.reason);
  },
  "tool.execute.before": async ({ tool, sessionID }, { args }) => {
    const event = { tool_name: tool, tool_input: args, session_id: sessionID, cwd: directory };
    event.bash_permission = config?.permission?.bash;
    const answer = JSON.parse((await askSbxc(event)) || "{}");
    if (answer.decision && answer.decision !== "allow") throw new Error(answer.reason);
    Object.assign(args, answer.hookSpecificOutput?.tool_input);
  },
});
)js";

// The status 2 blocks the call when sbxc is missing or has crashed. Codex also wants a reason.
std::string hook_command(HostName host, const std::string& flags) {
    return formatted(
        "{} hook {}{} || {}", shell_quote(os::own_executable().text()), name_of(host), flags,
        host == HostName::claude_code ? "exit 2" : "/bin/sh -c 'echo sbxc: the hook failed >&2; exit 2'");
}

// The words " hook HOST" in a command, or an empty view.
std::string_view hook_words_in(std::string_view command) {
    for (const std::string_view host : names_of(HostName{})) {
        const std::string words = formatted(" hook {}", host);
        const auto start = command.find(words);
        if (start != std::string_view::npos) return command.substr(start, words.size());
    }
    return {};
}

// What stands between the host's name and the `||`, with its first space.
std::string flags_in(const std::string& command) {
    const std::string_view words = hook_words_in(command);
    if (words.empty()) return {};
    const auto start = command.find(words) + words.size();
    const auto end = command.rfind("||");
    const auto flags = trim(std::string_view(command).substr(start, end > start ? end - start : 0));
    return flags.empty() ? "" : formatted(" {}", flags);
}

Value entry_for(HostName host, const std::string& command) {
    if (host == HostName::copilot)
        return Value::object({{"type", "command"}, {"bash", command}, {"timeoutSec", timeout_seconds}});
    Value handler =
        Value::object({{"type", "command"},
                       {"command", command},
                       {"timeout", host == HostName::gemini ? timeout_seconds * 1000 : timeout_seconds}});
    if (host == HostName::claude_code) handler.add("onFailure", "block");
    if (host == HostName::gemini) handler.add("name", "sbxc");
    return Value::object({{"hooks", Value::array_of(std::array{handler})}});
}

// Takes our handlers out of the entries, and puts `ours`, if given, where the first stood alone.
// Codex knows a trusted hook by its position, so there no entry of the user's may move.
Value with_our_entry(HostName host, const std::vector<Field>& entries, std::optional<Value> ours) {
    std::vector<Value> result;
    std::size_t needed = 0;
    for (const Field& entry : entries) {
        const auto handlers = entry.items_of("hooks");
        Value kept = Value::array();
        for (const Field& handler : handlers) {
            if (!is_our_handler(handler.value())) kept.push(handler.value());
        }
        const bool was_ours = !handlers.empty() && kept.items().empty();
        if (was_ours && ours) {
            result.push_back(*std::exchange(ours, std::nullopt));
            needed = result.size();
        } else if (!was_ours || host == HostName::codex) {
            result.push_back(entry.value());
            if (!handlers.empty()) result.back().set("hooks", kept);
            if (!was_ours) needed = result.size();
        }
    }
    result.resize(needed);
    if (ours) result.push_back(*std::move(ours));
    return Value::array_of(result);
}

// A user may have several settings directories.
Path skill_shell_mark_for(const Path& settings, const Path& home) {
    const bool is_usual = settings.parent() == home / ".claude";
    return user_directories(os::environment(), home).state / "installed" /
           formatted("{}{}", skill_shell_key, is_usual ? "" : '-' + sha256_hex(settings.text()));
}

class Installation {
public:
    Installation(HostName host, const Path& home)
        : host_(host),
          home_(home),
          file_(hook_file(host, home)),
          skill_shell_mark_(skill_shell_mark_for(file_, home)) {}

    // Without a command, it takes the hook out.
    std::vector<std::string> set(const std::optional<std::string>& command) && {
        if (host_ == HostName::copilot || host_ == HostName::opencode) {
            save(file_, command ? own_file(*command) : "");
        } else {
            edit_shared_file(command);
        }
        return std::move(done_);
    }

private:
    [[nodiscard]] std::string own_file(const std::string& command) const {
        if (host_ == HostName::opencode) {
            std::string text(opencode_plugin);
            return text.replace(text.find("COMMAND"), std::string_view("COMMAND").size(),
                                compact_json(command));
        }
        const Value entries = Value::array_of(std::array{entry_for(host_, command)});
        return pretty_json(
            Value::object({{"version", 1}, {"hooks", Value::object({{"preToolUse", entries}})}}));
    }

    void edit_shared_file(const std::optional<std::string>& command) {
        const Document before = read_settings_file(file_);
        const auto old_hooks = Field(before).find("hooks");
        const std::string event(event_name(host_));
        const Value entries =
            with_our_entry(host_, old_hooks ? old_hooks->items_of(event) : std::vector<Field>(),
                           command ? std::optional(entry_for(host_, *command)) : std::nullopt);
        Value root = before.root;
        Value& hooks = old_hooks ? *root.find("hooks") : root.add("hooks", Value::object());
        hooks.set(event, entries);
        if (entries.items().empty()) hooks.erase(event);
        if (hooks.members().empty()) root.erase("hooks");

        if (host_ == HostName::codex) edit_codex_files(entries, command.has_value());
        if (host_ == HostName::claude_code) set_skill_shell(root, command.has_value());
        if (compact_json(root) == compact_json(before.root)) return;
        keep_copy_with_comments();
        save(file_, root.members().empty() ? "" : pretty_json(root));
    }

    void edit_codex_files(const Value& entries, bool installs) {
        const Path directory = settings_directory(host_, home_);
        const Path config_file = directory / "config.toml";
        const std::string config =
            to_utf8(os::read_if_present(config_file.text()).value_or(""), config_file.text());
        const std::string edited = with_codex_trust(config, file_, entries);
        // Nothing is written if the file is broken, or has its `hooks` in a form that a new table would
        // break.
        parse_toml(edited, config_file.text());
        save(config_file, edited);
        save(codex_rules_file(directory), installs ? codex_rules() : "");
    }

    // A skill's inline commands run without any hook. The mark says that the setting is ours to take back.
    void set_skill_shell(Value& root, bool installs) {
        std::error_code absent;
        if (installs && root.find(skill_shell_key) == nullptr) {
            root.add(std::string(skill_shell_key), true);
            os::make_private_directories(skill_shell_mark_.parent());
            os::write_atomically(skill_shell_mark_.text(), "");
            done_.push_back(formatted("set {}: a skill's inline commands would run outside the sandbox",
                                      skill_shell_key));
        } else if (!installs && std::filesystem::remove(to_native(skill_shell_mark_.text()), absent)) {
            root.erase(skill_shell_key);
        }
    }

    void keep_copy_with_comments() {
        const std::string bytes = os::read_if_present(file_.text()).value_or("");
        try {
            if (!trim(bytes).empty()) parse_json(bytes, file_.text());
        } catch (const Error&) {
            const auto copy = formatted("{}.before-sbxc-{}", file_.text(), os::random_hex(2));
            std::filesystem::copy_file(to_native(file_.text()), to_native(copy));
            done_.push_back(formatted("kept the file with its comments as {}", copy));
        }
    }

    // Writes through a link, since people keep their settings in a repository. Empty text removes a plain
    // file.
    void save(const Path& file, std::string text) {
        const Path real = real_path(*cli::make_scanner(false), file);
        const auto before = os::read_if_present(real.text());
        if (before.value_or("") == text) return;
        if (text.empty() && !std::filesystem::is_symlink(to_native(file.text()))) {
            std::filesystem::remove(to_native(real.text()));
            done_.push_back("removed " + file.text());
            return;
        }
        if (text.empty() && file.name().ends_with(".json")) text = "{}\n";
        os::make_private_directories(real.parent());
        os::write_atomically(real.text(), text);
        done_.push_back((before ? "changed " : "wrote ") + file.text());
    }

    HostName host_;
    Path home_;
    Path file_;
    Path skill_shell_mark_;
    std::vector<std::string> done_;
};

}  // namespace

Path settings_directory(HostName host, const Path& home) {
    const auto from = [&](const char* variable, const Path& usual) {
        const std::string text = os::environment()[variable];
        return text.empty() ? usual : os::current_directory().resolve(text, home).value_or(usual);
    };
    switch (host) {
        case HostName::claude_code: return from("CLAUDE_CONFIG_DIR", home / ".claude");
        case HostName::codex: return from("CODEX_HOME", from("HOME", home) / ".codex");
        case HostName::gemini: return from("GEMINI_CLI_HOME", home) / ".gemini";
        case HostName::copilot: return from("COPILOT_HOME", home / ".copilot");
        default: return from("XDG_CONFIG_HOME", home / ".config") / "opencode";
    }
}

Path hook_file(HostName host, const Path& home) {
    constexpr auto names =
        spellings("settings.json", "hooks.json", "settings.json", "hooks/sbxc.json", "plugins/sbxc.js");
    return settings_directory(host, home) / names.at(static_cast<std::size_t>(host));
}

std::string_view event_name(HostName host) {
    if (host == HostName::copilot) return "preToolUse";
    return host == HostName::gemini ? "BeforeTool" : "PreToolUse";
}

bool is_our_handler(const Value& handler) {
    const Value* command = handler.find(handler.find("bash") != nullptr ? "bash" : "command");
    const auto words = command != nullptr ? hook_words_in(command->text()) : std::string_view();
    if (words.empty()) return false;
    const std::string program = command->text().substr(0, command->text().find(words));
    return program == shell_quote(os::own_executable().text()) ||
           contains(program.substr(program.rfind('/') + 1), "sbxc");
}

Document read_settings_file(const Path& file) {
    std::error_code absent;
    const bool is_file = std::filesystem::is_regular_file(to_native(file.text()), absent);
    const std::string bytes = is_file ? os::read_if_present(file.text()).value_or("") : "";
    return parse_json(trim(bytes).empty() ? "{}" : bytes, file.text(), JsonComments::skip);
}

std::optional<std::string> installed_command(HostName host, const Path& home) {
    const Path file = hook_file(host, home);
    if (host == HostName::opencode) {
        const std::string plugin = os::read_if_present(file.text()).value_or("");
        for (const auto line : split(plugin, '\n')) {
            if (!line.starts_with(plugin_command_start)) continue;
            return parse_json(line.substr(0, line.rfind(';')).substr(plugin_command_start.size()),
                              file.text())
                .root.text();
        }
        return std::nullopt;
    }
    const Document settings = read_settings_file(file);
    const auto hooks = Field(settings).find("hooks");
    for (const Field& entry : hooks ? hooks->items_of(event_name(host)) : std::vector<Field>()) {
        for (const Field& handler :
             host == HostName::copilot ? std::vector{entry} : entry.items_of("hooks")) {
            if (is_our_handler(handler.value()))
                return handler.at(handler.find("bash") ? "bash" : "command").text();
        }
    }
    return std::nullopt;
}

std::vector<std::string> install(HostName host, const Path& home, const std::vector<std::string>& flags) {
    if (os::platform() == Platform::windows && host != HostName::claude_code) {
        throw Error(errors::usage,
                    formatted("on Windows, {} runs its commands in PowerShell", host_named(host).title),
                    "run the agent and sbxc under WSL");
    }
    const std::string words =
        flags.empty() ? flags_in(installed_command(host, home).value_or("")) : ' ' + shell_join(flags);
    return Installation(host, home).set(hook_command(host, words));
}

std::vector<std::string> uninstall(HostName host, const Path& home) {
    return Installation(host, home).set(std::nullopt);
}

}  // namespace sbxc::hook
