#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/base/names.h"

namespace sbxc::cli {

// Declares a subcommand's flags. It keeps CLI11 in one file. `names` may be "-o,--output".
// A name without a dash is a positional argument.
class Flags {
public:
    using Take = std::function<void(const std::string&)>;

    Flags() = default;
    Flags(const Flags&) = delete;
    Flags& operator=(const Flags&) = delete;
    virtual ~Flags() = default;

    virtual void toggle(std::string_view names, std::string_view help, std::function<void()> take) = 0;
    virtual void once(std::string_view names, std::string_view value_name, std::string_view help,
                      Take take) = 0;
    virtual void repeated(std::string_view names, std::string_view value_name, std::string_view help,
                          Take take) = 0;
    virtual void required(std::string_view name, std::string_view help, std::string& value) = 0;
    // Takes the words after `--`, untouched.
    virtual void trailing(std::vector<std::string>& words) = 0;
    // Puts the flags that follow under a heading in --help.
    virtual void group(std::string_view heading) = 0;

    void add(std::string_view names, std::string_view help, bool& value);
    void add(std::string_view names, std::string_view value_name, std::string_view help,
             std::optional<std::string>& value);
    void add(std::string_view names, std::string_view value_name, std::string_view help,
             std::vector<std::string>& values);

    // `value` is an Enum, or an optional one.
    template <typename Enum, typename Holder>
    void choice(std::string_view names, std::string_view help, Holder& value) {
        static constexpr auto choices = names_of(Enum{});
        choose(names, choices, help, [&value](std::size_t index) { value = static_cast<Enum>(index); });
    }

private:
    void choose(std::string_view names, std::span<const std::string_view> choices, std::string_view help,
                std::function<void(std::size_t)> take);
};

// cli/commands/NAME.cpp defines `std::unique_ptr<Command> make_NAME_command()`, and the build lists it.
class Command {
public:
    Command() = default;
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;
    virtual ~Command() = default;

    [[nodiscard]] virtual std::string_view summary() const = 0;
    [[nodiscard]] virtual std::string_view examples() const = 0;  // lines, each indented by two spaces
    // If so, its exit status is the command's, and every error of ours is 125.
    [[nodiscard]] virtual bool launches() const { return false; }

    virtual void declare(Flags& flags) = 0;
    virtual int run() = 0;
};

struct CommandEntry {
    std::string_view name;
    std::unique_ptr<Command> (*make)();
};
std::span<const CommandEntry> command_list();

}  // namespace sbxc::cli
