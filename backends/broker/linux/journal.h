#pragma once

#include <functional>
#include <vector>

#include "backends/os/linux/io.h"
#include "compiler/json/value.h"

namespace sbxc::broker {

// What sbxc learns during a run, kept where a process that it forked earlier can read it after sbxc is
// killed. It lives in memory: values in a file, and descriptors in the queue of a socket.
class Journal {
public:
    Journal();

    // A process that is to read the journal must keep these open.
    [[nodiscard]] std::vector<int> descriptors() const;

    void write(const Value& entry);
    // For a step that keeps the host safe, and so must go on if the journal is full.
    bool try_write(const Value& entry);
    // False if the queue is full.
    [[nodiscard]] bool write(const Value& entry, const Descriptor& file) const;
    void close();

    // Waits for any other reader to exit. False, and `take` is not called, if the journal is closed.
    bool read(const std::function<void(const Value&, Descriptor)>& take);

private:
    Descriptor values_;
    os::SocketPair files_;
};

}  // namespace sbxc::broker
