#pragma once

#include <map>
#include <set>
#include <string>

#include "backends/os/launch.h"
#include "compiler/scan/scan.h"

namespace sbxc {

// Chooses what the mask of each hidden file shows. The manifest says only that the file is hidden.
class StandIns {
public:
    StandIns(const Sandbox& sandbox, const SensitivePaths& sensitive);

    // Also for a file that was masked after the launch.
    [[nodiscard]] StandIn at(const Path& inside) const;

    // Gives git a filter that reads each stand-in as what the index holds, and fails if that is nothing.
    void add_git_filter(Sandbox& sandbox) const;

    // One line about the masks that the command opened. Empty if none of them hides anything.
    [[nodiscard]] std::string describe_reads(const std::set<Path>& opened, const Path& cwd) const;

private:
    struct Hidden {
        Secret secret;
        bool is_tracked = false;
        std::string name_in_repository{};
    };

    std::map<Path, Hidden> hidden_;  // by the path inside
    std::set<Path> redacted_;
    std::map<Path, bool> objects_;  // git's loose ones, and whether git can write beside each
    std::map<std::string, std::string> credentials_;  // the names, by the pattern that hides their file
    bool git_can_write_;
};

}  // namespace sbxc
