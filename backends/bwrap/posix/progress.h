#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "backends/bwrap/posix/invocation.h"
#include "backends/host/posix/io.h"

namespace sbxc::bwrap {

// How far bwrap has come. Its own failures exit 1, as a command may, so only this tells them apart.
class Progress {
public:
    // Adds the options that make bwrap report, and hold the command back.
    explicit Progress(Invocation& invocation);

    // Readable when read_reports() has something to read.
    [[nodiscard]] int reports() const { return reports_.get(); }
    // False at their end.
    bool read_reports();
    // The sandbox's first process, once it exists.
    [[nodiscard]] std::optional<pid_t> sandbox_process() const;

    void release_command();
    // After the release, writable once bwrap has made all its mounts.
    [[nodiscard]] int gate() const { return gate_.write_end.get(); }
    [[nodiscard]] bool passed_gate() const;
    [[nodiscard]] bool command_ran() const;

private:
    Descriptor reports_;
    host::Pipe gate_;
    std::string reported_;
    bool released_ = false;
};

}  // namespace sbxc::bwrap
