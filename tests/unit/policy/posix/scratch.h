#pragma once

#include <filesystem>

#include "backends/host/files.h"

namespace sbxc::test {

// A directory that is removed with all that it holds.
class Scratch {
public:
    Scratch()
        : root_(Path::posix(std::filesystem::canonical(std::filesystem::temp_directory_path()).string()) /
                ("sbxc-test-" + host::random_hex(8))) {
        host::make_private_directories(root_);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { host::remove_tree(root_); }

    [[nodiscard]] Path operator/(std::string_view name) const { return root_ / name; }

    void write(std::string_view name, std::string_view bytes) const {
        host::make_private_directories((root_ / name).parent());
        host::write_atomically((root_ / name).text(), bytes);
    }

private:
    Path root_;
};

inline std::string content_of(const Path& file) {
    return host::read_input(file.text()).bytes;
}

}  // namespace sbxc::test
