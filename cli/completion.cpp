#include "cli/completion.h"

#include <algorithm>

#include "cli/arguments.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::cli {
namespace {

struct ListedFlag {
    std::string name;
    std::string value_name;  // empty if it takes no value
    std::string help;

    // Separated by spaces. Empty if the value is no choice.
    [[nodiscard]] std::string choices() const {
        const bool is_choice = contains(value_name, "|") && value_name == to_lower(value_name);
        return is_choice ? join(split(value_name, '|'), " ") : "";
    }
    [[nodiscard]] bool takes_path() const {
        const auto is_named = [&](std::string_view kind) { return contains(value_name, kind); };
        return std::ranges::any_of(spellings("FILE", "PATH", "DIR", "MANIFEST"), is_named);
    }
};

struct ListedCommand {
    std::string name;
    std::string summary;
    std::vector<ListedFlag> flags{};
};

class FlagLister : public Flags {
public:
    explicit FlagLister(std::vector<ListedFlag>& flags) : flags_(flags) {}

    void toggle(std::string_view names, std::string_view help, std::function<void()> /*take*/) override {
        list(names, "", help);
    }
    void once(std::string_view names, std::string_view value_name, std::string_view help,
              Take /*take*/) override {
        list(names, value_name, help);
    }
    void repeated(std::string_view names, std::string_view value_name, std::string_view help,
                  Take /*take*/) override {
        list(names, value_name, help);
    }
    void required(std::string_view /*name*/, std::string_view /*help*/, std::string& /*value*/) override {}
    void trailing(std::vector<std::string>& /*words*/) override {}
    void group(std::string_view /*heading*/) override {}

private:
    void list(std::string_view names, std::string_view value_name, std::string_view help) {
        for (const auto name : split(names, ',')) {
            if (name.starts_with('-'))
                flags_.push_back({std::string(name), std::string(value_name), std::string(help)});
        }
    }

    std::vector<ListedFlag>& flags_;
};

std::vector<ListedCommand> list_commands() {
    std::vector<ListedCommand> listed;
    for (const auto& entry : command_list()) {
        const auto command = entry.make();
        listed.push_back({std::string(entry.name), std::string(command->summary())});
        FlagLister lister(listed.back().flags);
        command->declare(lister);
        ErrorFormat format{};
        declare_error_format(lister, format);
        lister.toggle("--help", "Show the flags, and examples", {});
    }
    return listed;
}

std::string with_backslashes(std::string_view text, std::string_view special) {
    std::string result;
    for (const char byte : text) {
        if (special.find(byte) != std::string_view::npos) result += '\\';
        result += byte;
    }
    return result;
}

std::string bash_completion(const std::vector<ListedCommand>& commands) {
    std::string names;
    std::string values;
    std::string flags;
    for (const auto& command : commands) {
        names += command.name + " ";
        flags += formatted("        {}:*) words='", command.name);
        for (const auto& flag : command.flags) {
            flags += flag.name + " ";
            if (flag.value_name.empty()) continue;
            values += formatted("        {}:{}) {} ;;\n", command.name, flag.name,
                                flag.takes_path() ? "files=yes" : formatted("words='{}'", flag.choices()));
        }
        flags += "' files=unless-flag ;;\n";
    }
    return formatted(R"(_sbxc() {{
    local word=$2 flag=$3 words='' files=no
    [[ $flag != = ]] || flag=${{COMP_WORDS[COMP_CWORD - 2]}}
    case $COMP_CWORD in
    1) words='{}--help --version' ;;
    *) case ${{COMP_WORDS[1]}}:$flag in
{}{}        esac ;;
    esac
    if [[ $files == yes || ($files == unless-flag && $word != -*) || " ${{COMP_WORDS[*]:0:COMP_CWORD}} " == *" -- "* ]]; then
        compopt -o default
    else
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    fi
}}
complete -F _sbxc sbxc
)",
                     names, values, flags);
}

std::string zsh_specification(const ListedFlag& flag) {
    const std::string help = "[" + with_backslashes(flag.help, "[]:\\") + "]";
    if (flag.value_name.empty()) return flag.name + help;
    std::string action = flag.takes_path() ? "_files" : " ";
    if (!flag.choices().empty()) action = "(" + flag.choices() + ")";
    return formatted("*{}{}{}:{}:{}", flag.name, flag.name.starts_with("--") ? "=" : "+", help,
                     with_backslashes(flag.value_name, ":"), action);
}

std::string zsh_completion(const std::vector<ListedCommand>& commands) {
    std::string summaries;
    std::string cases;
    for (const auto& command : commands) {
        summaries += formatted("        {}\n", shell_quote(command.name + ":" + command.summary));
        cases += formatted("{}) _arguments -S \\\n", command.name);
        for (const auto& flag : command.flags)
            cases += formatted("    {} \\\n", shell_quote(zsh_specification(flag)));
        cases += "    '*:file:_files' ;;\n";
    }
    return formatted(R"(#compdef sbxc
if (( CURRENT == 2 )); then
    local -a subcommands=(
{}    )
    _describe command subcommands
    return
fi
shift words
(( CURRENT-- ))
case $words[1] in
{}esac
)",
                     summaries, cases);
}

std::string fish_completion(const std::vector<ListedCommand>& commands) {
    const auto in_quotes = [](std::string_view text) { return "'" + with_backslashes(text, "'\\") + "'"; };
    std::string script = R"(function __sbxc_command_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"; and not contains -- -- $words
end
complete -c sbxc -n __sbxc_command_is -f
)";
    for (const auto& command : commands) {
        script += formatted("complete -c sbxc -n __sbxc_command_is -a {} -d {}\n", command.name,
                            in_quotes(command.summary));
        for (const auto& flag : command.flags) {
            const bool is_long = flag.name.starts_with("--");
            script +=
                formatted("complete -c sbxc -n '__sbxc_command_is {}' {} {} -d {}", command.name,
                          is_long ? "-l" : "-s", flag.name.substr(is_long ? 2 : 1), in_quotes(flag.help));
            if (!flag.value_name.empty()) script += flag.takes_path() ? " -r" : " -x";
            if (!flag.choices().empty()) script += " -a " + in_quotes(flag.choices());
            script += '\n';
        }
    }
    return script;
}

}  // namespace

std::string completion_script(CompletingShell shell) {
    const auto commands = list_commands();
    if (shell == CompletingShell::bash) return bash_completion(commands);
    return shell == CompletingShell::zsh ? zsh_completion(commands) : fish_completion(commands);
}

}  // namespace sbxc::cli
