#pragma once

#include <functional>
#include <map>
#include <set>

#include "backends/held/guards.h"
#include "backends/held/holder.h"
#include "compiler/scan/sensitive/instructions.h"

namespace sbxc::held {

// Holds each link or @import by which a command has led an agent's instruction file to a secret. Any other
// change to such a file is the command's to make.
class PlantedInstructions {
public:
    // Notes where the instruction files of the scanner's last search lead.
    PlantedInstructions(const Sandbox& sandbox, Path workspace, Path home, Scanner& scanner, Holder& holder);

    // Whether this is an instruction file, or one led to it at the launch.
    [[nodiscard]] bool concerns(const Path& path) const;
    // Once nothing of the sandbox runs. A file that was born after `quiet` is the host's.
    void hold(const std::vector<Path>& places, const Guards& guards, std::int64_t started,
              std::int64_t quiet);

private:
    // What is to be taken from one file.
    struct Culprit {
        std::string reason;
        std::set<std::string> imports{};  // empty: all of it
    };

    std::vector<InstructionLeak> find_new_leaks(const std::vector<Path>& places, std::int64_t started);
    [[nodiscard]] bool is_in_package(const Path& place) const;
    void remember(const Path& path, const Content& content);
    void take(const Path& path, const Culprit& culprit);

    const Sandbox& sandbox_;
    Path workspace_;
    Path home_;
    Scanner& scanner_;
    Holder& holder_;
    std::map<Path, std::set<Path>> known_;  // the user's own targets, with the directories that lead there
    std::map<Path, Content> originals_;
    std::uint64_t remembered_bytes_ = 0;
};

}  // namespace sbxc::held
