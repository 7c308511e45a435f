#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "cli/output.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::cli {
namespace {

// Building CLI11's options is the costly part of parsing, so only those that could match are built.
class Cli11Flags : public Flags {
public:
    Cli11Flags(CLI::App& app, std::span<const std::string> arguments) : app_(app), arguments_(arguments) {
        shows_help_ = is_mentioned("-h,--help");
    }

    void toggle(std::string_view names, std::string_view help, std::function<void()> take) override {
        if (!is_wanted(names)) return;
        app_.add_flag_callback(std::string(names), std::move(take), std::string(help))
            ->disable_flag_override()
            ->group(group_);
    }

    void once(std::string_view names, std::string_view value_name, std::string_view help,
              Take take) override {
        if (is_wanted(names)) option(names, value_name, help, std::move(take));
    }

    void repeated(std::string_view names, std::string_view value_name, std::string_view help,
                  Take take) override {
        if (!is_wanted(names)) return;
        auto* added = option(names, value_name, help, std::move(take))->take_all();
        if (!names.starts_with('-'))
            added->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args();
    }

    void required(std::string_view name, std::string_view help, std::string& value) override {
        option(name, "", help, [&value](const std::string& text) { value = text; })->required();
    }

    void trailing(std::vector<std::string>& words) override { trailing_ = &words; }
    void group(std::string_view heading) override { group_ = heading; }

    void parse() {
        std::vector<std::string> ours(arguments_.begin(), arguments_.end());
        if (const auto dashes = std::ranges::find(ours, "--"); trailing_ != nullptr && dashes != ours.end()) {
            trailing_->assign(dashes + 1, ours.end());
            ours.erase(dashes, ours.end());
        }
        std::ranges::reverse(ours);
        app_.allow_extras();
        app_.parse(ours);
        for (const auto& extra : app_.remaining()) {
            if (extra != "--") refuse_extra(extra);
        }
    }

private:
    [[nodiscard]] bool is_mentioned(std::string_view names) const {
        return std::ranges::any_of(split(names, ','), [this](std::string_view name) {
            const auto mentions = [name](const std::string& argument) {
                const bool among_short =
                    name.size() == 2 && !argument.starts_with("--") && contains(argument, name.substr(1));
                return argument.starts_with(name) || (argument.starts_with('-') && among_short);
            };
            return std::ranges::any_of(arguments_, mentions);
        });
    }

    bool is_wanted(std::string_view names) {
        if (!names.starts_with('-')) return true;
        all_names_.append(names).append(",");
        return shows_help_ || is_mentioned(names);
    }

    CLI::Option* option(std::string_view names, std::string_view value_name, std::string_view help,
                        Take take) {
        const auto take_all = [take = std::move(take)](const CLI::results_t& values) {
            for (const auto& value : values) take(value);
            return true;
        };
        return app_.add_option(std::string(names), take_all, std::string(help))
            ->type_name(std::string(value_name))
            ->group(group_);
    }

    [[noreturn]] void refuse_extra(const std::string& extra) const {
        std::string fix = formatted("see `{} --help`", app_.get_name());
        if (!extra.starts_with('-')) {
            if (trailing_ != nullptr) fix = "give a command as -c 'TEXT', or after --";
            throw Error(errors::usage, formatted("unexpected argument \"{}\"", extra), fix);
        }
        const auto name = split(extra, '=').front();
        if (const auto nearest = nearest_spelling(name, split(all_names_, ',')); nearest && name.size() > 2) {
            fix = formatted("did you mean {}?", *nearest);
        }
        throw Error(errors::usage, formatted("unknown flag {}", name), fix);
    }

    CLI::App& app_;
    std::span<const std::string> arguments_;
    std::string all_names_;
    std::string group_ = "Options";
    std::vector<std::string>* trailing_ = nullptr;
    bool shows_help_ = false;
};

}  // namespace

void declare_error_format(Flags& flags, ErrorFormat& format) {
    flags.group("Options");
    flags.choice<ErrorFormat>("--error-format", "How sbxc's own errors are written", format);
}

bool parse_arguments(std::string_view name, Command& command, std::span<const std::string> arguments) {
    CLI::App app(std::string(command.summary()), formatted("sbxc {}", name));
    app.allow_windows_style_options(false);
    Cli11Flags flags(app, arguments);
    command.declare(flags);
    ErrorFormat checked{};  // main has acted on it already
    declare_error_format(flags, checked);
    try {
        flags.parse();
        return true;
    } catch (const CLI::CallForHelp&) {
        app.get_formatter()->column_width(34);
        print(formatted("{}\n\nExamples:\n  {}\n", trim(app.help()), trim(command.examples())));
        return false;
    } catch (const CLI::ParseError& error) {
        throw Error(errors::usage, error.what(), formatted("see `sbxc {} --help`", name));
    }
}

std::string_view version() {
    return SBXC_VERSION;
}

}  // namespace sbxc::cli
