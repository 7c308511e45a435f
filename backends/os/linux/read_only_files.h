#pragma once

#include <array>
#include <vector>

#include "compiler/base/linux/descriptor.h"
#include "compiler/model/mount_table.h"

// Some files of the host reach a command outside its grants: its standard streams, the nodes in /dev, and
// bwrap itself, as /proc/1/exe. Their owner needs no capability to change them, so these put them on
// read-only mounts, where a device or a FIFO can still be written to.
namespace sbxc::os {

// Those that bwrap's --dev binds from the host.
inline constexpr auto minimal_devices =
    spellings("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty");

// Stands in for each standard stream that is a file opened for reading, which /proc/self/fd would open again
// for writing.
class ReadOnlyStreams {
public:
    // Throws if a stream cannot be made safe.
    explicit ReadOnlyStreams(const MountTable& granted);
    ReadOnlyStreams(const ReadOnlyStreams&) = delete;
    ReadOnlyStreams& operator=(const ReadOnlyStreams&) = delete;
    // Moves the caller's streams to where the command left off.
    ~ReadOnlyStreams();

    // The descriptor to pass as that stream.
    [[nodiscard]] int operator[](int stream) const;

private:
    std::array<Descriptor, 3> reopened_;
};

// Whether the user owns the device nodes, the entries of /proc, and bwrap.
bool is_root();

// For root, in the child that is about to start bwrap: gives it a mount namespace in which the `programs`,
// the devices and FIFOs among its standard streams, and, if bwrap is to bind them, the minimal devices are
// read-only.
void protect_roots_files(const std::vector<Path>& programs, bool with_devices);

// Throws unless the program that this process runs is on a read-only mount.
void require_read_only_program(pid_t process);

// Changes the flags of the mount at `path`, and keeps those that a user namespace may not clear.
[[nodiscard]] bool remount(const std::string& path, unsigned long flags);

}  // namespace sbxc::os
