#include "cli/completion.h"

#include "cli/command.h"
#include "cli/output.h"
#include "compiler/base/format.h"

namespace sbxc::cli {
namespace {

class CompletionCommand : public Command {
public:
    [[nodiscard]] std::string_view summary() const override {
        return "Print the completion script for a shell";
    }
    [[nodiscard]] std::string_view examples() const override {
        return "  source <(sbxc completion bash)\n"
               "  sbxc completion fish > ~/.config/fish/completions/sbxc.fish\n";
    }

    void declare(Flags& flags) override { flags.required("SHELL", "bash, zsh or fish", shell_); }

    int run() override {
        const auto shell = from_name<CompletingShell>(shell_);
        if (!shell) {
            throw Error(errors::usage, formatted("there is no completion for \"{}\"", shell_),
                        "use bash, zsh or fish");
        }
        print(completion_script(*shell));
        return 0;
    }

private:
    std::string shell_;
};

}  // namespace

std::unique_ptr<Command> make_completion_command() {
    return std::make_unique<CompletionCommand>();
}

}  // namespace sbxc::cli
