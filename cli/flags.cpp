#include "cli/flags.h"

#include <CLI/CLI.hpp>

#include "cli/output.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::cli {
namespace {

constexpr std::string_view help_names = "-h,--help";

// Short flags can be joined, as in -qy.
bool may_be_given(std::string_view names, std::span<const std::string> words) {
    return std::ranges::any_of(split(names, ','), [words](std::string_view name) {
        const auto holds_it = [name](const std::string& word) {
            return name.starts_with("--")
                       ? word.starts_with(name)
                       : word.starts_with('-') && !word.starts_with("--") && contains(word, name.substr(1));
        };
        return !name.starts_with('-') || std::ranges::any_of(words, holds_it);
    });
}

void add_option(CLI::App& app, const Flag& flag) {
    if (flag.kind == Flag::Kind::toggle) {
        app.add_flag_callback(
               flag.names, [&flag] { flag.take({}); }, flag.help)
            ->disable_flag_override()
            ->group(flag.group);
        return;
    }
    const auto take_all = [&flag](const CLI::results_t& values) {
        for (const auto& value : values) flag.take(value);
        return true;
    };
    auto* option =
        app.add_option(flag.names, take_all, flag.help)->type_name(flag.value_name)->group(flag.group);
    if (flag.kind == Flag::Kind::required) option->required();
    if (flag.kind != Flag::Kind::repeated) return;
    option->take_all();
    if (!flag.names.starts_with('-'))
        option->expected(0, CLI::detail::expected_max_vector_size)->allow_extra_args();
}

std::string help_text(const CLI::App& app, const std::vector<std::string_view>& examples) {
    CLI::Formatter formatter;
    formatter.column_width(34);
    return formatted("{}\n\n{}\nExamples:\n  {}\n{}{}", app.get_description(),
                     formatter.make_usage(&app, app.get_name()), join(examples, "\n  "),
                     formatter.make_positionals(&app),
                     formatter.make_groups(&app, CLI::AppFormatMode::Normal));
}

// Such a word would be looked up in PATH, and not found.
void refuse_shell_text(const std::string& program) {
    const auto name = std::string_view(program).substr(0, program.find_first_of("/\\"));
    if (name.find_first_of(" =") == std::string_view::npos) return;
    throw Error(errors::usage, formatted("\"{}\" is no program's name", program),
                contains(name, " ") ? "give shell text with -c" : "set a variable with --env NAME=VALUE");
}

}  // namespace

void Flags::add(Flag flag) {
    flag.group = group_;
    flags_.push_back(std::move(flag));
}

void Flags::add(std::string_view names, std::string_view help, bool& value) {
    add({Flag::Kind::toggle, std::string(names), "", std::string(help),
         [&value](const std::string& /*text*/) { value = true; }});
}

void Flags::add(std::string_view names, std::string_view value_name, std::string_view help,
                std::optional<std::string>& value) {
    add({Flag::Kind::once, std::string(names), std::string(value_name), std::string(help),
         [&value](const std::string& text) { value = text; }});
}

void Flags::add(std::string_view names, std::string_view value_name, std::string_view help,
                std::vector<std::string>& values) {
    add({Flag::Kind::repeated, std::string(names), std::string(value_name), std::string(help),
         [&values](const std::string& text) { values.push_back(text); }});
}

void Flags::required(std::string_view name, std::string_view help, std::string& value) {
    add({Flag::Kind::required, std::string(name), "", std::string(help),
         [&value](const std::string& text) { value = text; }});
}

void Flags::choose(std::string_view names, std::span<const std::string_view> choices, std::string_view help,
                   std::function<void(std::size_t)> take) {
    const auto take_text = [flag = std::string(names), choices,
                            take = std::move(take)](const std::string& text) {
        const auto found = std::ranges::find(choices, text);
        if (found == choices.end()) {
            throw Error(errors::usage, formatted("\"{}\" is not a choice here", text),
                        "use one of: " + join(choices, ", "), {.field = flag});
        }
        take(static_cast<std::size_t>(found - choices.begin()));
    };
    add({Flag::Kind::once, std::string(names), join(choices, "|"), std::string(help), take_text});
}

void Flags::most_used(const std::vector<std::string_view>& names) {
    const auto others = std::ranges::stable_partition(flags_, [&](const Flag& flag) {
        return std::ranges::count(names, split(flag.names, ',').back()) > 0;
    });
    for (auto& flag : std::span(flags_.begin(), others.begin())) flag.group = "Most used";
}

bool Flags::parse() {
    group("Options");
    static constexpr auto error_formats =
        names_of(ErrorFormat{});  // dispatch() has acted on the flag already
    choose("--error-format", error_formats, "How sbxc's own errors are written",
           [](std::size_t /*index*/) {});
    if (command_.empty()) return false;

    CLI::App app(std::string(summary_), formatted("sbxc {}", command_));
    app.allow_windows_style_options(false)->allow_extras()->set_help_flag();
    const auto own = arguments_.first(trailing_ == nullptr ? arguments_.size() : count_own_words());
    // CLI11 compares each new option with all the others, which would take a fortieth of a launch.
    const bool may_want_help = may_be_given(help_names, own);
    for (const auto& flag : flags_) {
        if (may_want_help || flag.kind == Flag::Kind::required || may_be_given(flag.names, own))
            add_option(app, flag);
    }
    app.set_help_flag(std::string(help_names), "Show the flags, and examples");

    const auto rest = arguments_.subspan(own.size());
    // The program's own --error-format is none of sbxc's. But a misspelt flag's value is no program.
    const auto is_last = [&own](const Flag& flag) { return split(flag.names, ',').back() == own.back(); };
    const bool ends_in_unknown_flag = !own.empty() && own.back().starts_with("--") &&
                                      !contains(own.back(), "=") && std::ranges::none_of(flags_, is_last);
    if (!ends_in_unknown_flag)
        choose_error_format(peek("--error-format") == "json" ? ErrorFormat::json : ErrorFormat::text);
    const bool dashes = !rest.empty() && rest.front() == "--";
    if (!rest.empty()) trailing_->assign(rest.begin() + (dashes ? 1 : 0), rest.end());
    std::vector<std::string> words(own.begin(), own.end());
    std::ranges::reverse(words);
    try {
        app.parse(words);
    } catch (const CLI::CallForHelp&) {
        print(help_text(app, examples_));
        return false;
    } catch (const CLI::ParseError& error) {
        throw Error(errors::usage, error.what(), formatted("see `sbxc {} --help`", command_));
    }
    for (const auto& extra : app.remaining()) {
        if (extra != "--") refuse_extra(extra);
    }
    if (!rest.empty() && !dashes) refuse_shell_text(rest.front());
    return true;
}

bool Flags::takes_next_word(std::string_view word) const {
    const auto has_value = [this](std::string_view name) {
        return std::ranges::any_of(flags_, [name](const Flag& flag) {
            return flag.kind != Flag::Kind::toggle && std::ranges::count(split(flag.names, ','), name) > 0;
        });
    };
    if (word.starts_with("--")) return has_value(word);
    for (std::size_t at = 1; at < word.size(); ++at) {
        if (has_value(std::string{'-', word[at]})) return at + 1 == word.size();
    }
    return false;
}

// As with env and timeout, a program's own flags start at its name.
std::size_t Flags::count_own_words() const {
    const auto dashes = static_cast<std::size_t>(std::ranges::find(arguments_, "--") - arguments_.begin());
    if (trailing_ == nullptr) return dashes;
    const bool has_positional =
        std::ranges::any_of(flags_, [](const Flag& flag) { return !flag.names.starts_with('-'); });
    for (std::size_t at = 0; at < dashes; ++at) {
        const std::string& word = arguments_[at];
        if (word.size() < 2 || !word.starts_with('-'))
            return !has_positional || (is_program_ && is_program_(word)) ? at : dashes;
        if (takes_next_word(word)) ++at;
    }
    return dashes;
}

std::optional<std::string> Flags::peek(std::string_view name) const {
    const auto own = arguments_.first(count_own_words());
    for (auto at = own.begin(); at != own.end(); ++at) {
        if (*at == name && at + 1 != own.end()) return at[1];
        if (at->starts_with(formatted("{}=", name))) return at->substr(name.size() + 1);
    }
    return std::nullopt;
}

void Flags::refuse_extra(const std::string& extra) const {
    std::string fix = formatted("see `sbxc {} --help`", command_);
    if (!extra.starts_with('-')) {
        if (trailing_ != nullptr) fix = "give a command as -c 'TEXT', or after --";
        throw Error(errors::usage, formatted("unexpected argument \"{}\"", extra), fix);
    }
    std::vector<std::string_view> known;
    for (const auto& flag : flags_) {
        if (flag.names.starts_with('-')) known.push_back(split(flag.names, ',').back());
    }
    const auto name = split(extra, '=').front();
    if (const auto nearest = nearest_spelling(name, known); nearest && name.size() > 2)
        fix = formatted("did you mean {}?", *nearest);
    throw Error(errors::usage, formatted("unknown flag {}", name), fix);
}

}  // namespace sbxc::cli
