#pragma once

#include <functional>
#include <vector>

#include "backends/broker/linux/journal.h"
#include "backends/held/planted.h"
#include "backends/os/launch.h"

namespace sbxc::broker {

// How a back end adds mounts to a sandbox whose command runs. Each call returns false if it fails.
struct Mounter {
    // Mounts the rule that the sandbox's table has for this path, and puts it back if the host replaces the
    // file.
    std::function<bool(const Path& inside)> guard{};
    // Shows a file or a directory of the host there, read-only. At the paths in `kept`, which lie in that
    // directory, the sandbox goes on seeing what it sees now.
    std::function<bool(const Path& inside, const Path& source, const std::vector<Path>& kept)> show{};
};

// What the parts of the monitor share.
class RunningSandbox {
public:
    // `live` is the back end's own copy, whose table gets each new mount.
    RunningSandbox(const LaunchRequest& launch, Sandbox& live);

    [[nodiscard]] Scanner& scanner() const { return planted.scanner(); }
    [[nodiscard]] held::Holder& holder() const { return planted.holder(); }

    // An unused name in a directory of this launch, which the command cannot reach.
    Path new_file();
    void remove_files() const;
    // Whether the command finds this file of the host at that path.
    [[nodiscard]] bool shows(const Path& inside, const Path& file) const;
    [[nodiscard]] bool has_directory(const Path& inside) const;
    // Prints each text once.
    void note(const std::string& text);

    const LaunchRequest& request;
    Sandbox& sandbox;
    held::PlantedFiles& planted;
    Journal journal;
    Mounter mounter;
    Descriptor root;

private:
    std::string name_;
    bool has_files_ = false;
    std::set<std::string> noted_;
};

}  // namespace sbxc::broker
