// What is left of a git config or a todo list once it is disarmed needs no disarming.
#include <cstdint>
#include <stdexcept>

#include "compiler/scan/sensitive/git_programs.h"

// A form feed parts the file before a run from the file after it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace sbxc;
    const std::string text(data, data + size);
    const std::string before = text.substr(0, text.find('\f'));
    const std::string after = text.substr(std::min(before.size() + 1, text.size()));
    const GitConfig old_config = parse_git_config(before);
    const auto no_work_tree = [](std::string_view /*value*/) { return false; };
    if (const auto disarmed = disarm_git_config(after, old_config, no_work_tree)) {
        if (disarm_git_config(disarmed->text, old_config, no_work_tree))
            throw std::logic_error(disarmed->text);
    }
    for (const auto file : git_state_files()) {
        const auto name = file.substr(file.find('/') + 1);
        const auto disarmed = disarm_git_state(name, after, before);
        if (disarmed && disarm_git_state(name, disarmed->text, before))
            throw std::logic_error(disarmed->text);
    }
    if (harmful_git_changes(before, after).empty()) with_git_changes(before, before, after);
    for (const auto& setting : old_config.settings) paths_named_by(setting);
    return 0;
}
