#include "cli/dispatch.h"

#include <algorithm>

#include "cli/arguments.h"
#include "cli/output.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::cli {
namespace {

constexpr int never_started = 125;

// Read before anything else, since parsing the rest may fail.
ErrorFormat wanted_error_format(const std::vector<std::string>& arguments) {
    for (auto at = arguments.begin(); at != arguments.end() && *at != "--"; ++at) {
        const bool two_words = *at == "--error-format" && at + 1 != arguments.end() && at[1] == "json";
        if (two_words || *at == "--error-format=json") return ErrorFormat::json;
    }
    return ErrorFormat::text;
}

// --error-format may stand before the subcommand too.
void move_command_first(std::vector<std::string>& arguments) {
    if (arguments.empty() || !arguments[0].starts_with("--error-format")) return;
    const std::ptrdiff_t words = contains(arguments[0], "=") ? 1 : 2;
    if (std::ssize(arguments) <= words) return;
    std::rotate(arguments.begin(), arguments.begin() + words, arguments.begin() + words + 1);
}

std::string overview() {
    std::string text = "sbxc: a lockfile for sandboxes\n\nUsage: sbxc COMMAND [OPTIONS]\n\nCommands:\n";
    for (const auto& entry : command_list())
        text += formatted("  {:<13}{}\n", entry.name, entry.make()->summary());
    return text +
           "\nExamples:\n"
           "  sbxc run -c 'make test'\n"
           "  d=$(sbxc compile -o m.json -c 'make test') && sbxc exec m.json --digest \"$d\"\n"
           "\nSee `sbxc COMMAND --help`, or `man sbxc`.\n";
}

std::unique_ptr<Command> make_command(std::string_view name) {
    std::vector<std::string_view> names;
    for (const auto& entry : command_list()) {
        if (entry.name == name) return entry.make();
        names.push_back(entry.name);
    }
    const auto nearest = nearest_spelling(name, names);
    throw Error(errors::usage, formatted("there is no command \"{}\"", name),
                nearest ? formatted("did you mean `sbxc {}`?", *nearest) : "see `sbxc --help`");
}

int run_command(std::vector<std::string> arguments, std::unique_ptr<Command>& command) {
    move_command_first(arguments);
    if (arguments.empty()) throw Error(errors::usage, "no command was given", "see `sbxc --help`");
    if (arguments.size() == 2 && arguments[0] == "help") arguments = {arguments[1], "--help"};
    const std::string& name = arguments[0];
    if (name == "--help" || name == "-h" || name == "help") {
        print(overview());
    } else if (name == "--version") {
        print(formatted("sbxc {}\n", version()));
    } else {
        command = make_command(name);
        if (parse_arguments(name, *command, std::span(arguments).subspan(1))) return command->run();
    }
    return 0;
}

}  // namespace

int dispatch(std::vector<std::string> arguments) {
    choose_error_format(wanted_error_format(arguments));
    std::unique_ptr<Command> command;
    const auto fail = [&](const Error& error) {
        report(error);
        return command && command->launches() ? never_started : static_cast<int>(error.code().failure);
    };
    try {
        return run_command(std::move(arguments), command);
    } catch (const Error& error) {
        return fail(error);
    } catch (const std::bad_alloc&) {
        return fail(
            {errors::limit_exceeded, "out of memory", "raise the memory limit, or make the input smaller"});
    } catch (const std::exception& error) {
        return fail({errors::internal, error.what(), "report this bug"});
    }
}

}  // namespace sbxc::cli
