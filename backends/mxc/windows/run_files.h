#pragma once

#include <vector>

#include "compiler/base/windows/win32.h"

namespace sbxc::mxc {

// One launch's config file, ID.json, and its private temp directory, ID. Only the user can read the file, and
// while this holds it open nobody can change it. Windows deletes it even if sbxc is killed.
class RunFiles {
public:
    RunFiles(const Path& folder, const std::string& container_id);
    RunFiles(const RunFiles&) = delete;
    RunFiles& operator=(const RunFiles&) = delete;
    ~RunFiles();

    [[nodiscard]] const Path& config() const { return config_; }
    [[nodiscard]] const Path& temp() const { return temp_; }
    void write_config(std::string_view bytes) const;

private:
    Path config_;
    Path temp_;
    win32::Handle file_;
};

// Removes the temp directories of launches that were killed, and returns their container ids.
std::vector<std::string> sweep_abandoned_runs(const Path& folder);

}  // namespace sbxc::mxc
