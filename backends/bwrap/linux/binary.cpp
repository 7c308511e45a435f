#include "backends/bwrap/linux/binary.h"

#include <sys/stat.h>
#include <unistd.h>

#include "backends/os/files.h"
#include "backends/os/linux/io.h"
#include "backends/os/linux/reaper.h"
#include "compiler/base/format.h"
#include "compiler/base/text.h"

namespace sbxc::bwrap {
namespace {

constexpr std::string_view how_to_install =
    "install bubblewrap 0.5 or later (`apt install bubblewrap`, `dnf install bubblewrap`), or name it with "
    "--executor";

BwrapBinary ask_for_options(const Path& path) {
    const std::string usage = os::capture({path, {"bwrap", "--help"}}).output;
    const auto has = [&usage](std::string_view option) { return contains(usage, formatted(" {} ", option)); };
    for (const char* option : {"--json-status-fd", "--clearenv", "--perms"}) {
        if (has(option)) continue;
        if (const auto problem = setuid_problem(path)) throw Error(*problem);
        throw Error(errors::executor_missing,
                    formatted("{} is too old, or is not bwrap: it lacks {}", path.text(), option),
                    std::string(how_to_install));
    }
    return {path, has("--ro-bind-fd"), has("--size")};
}

}  // namespace

std::optional<Error> setuid_problem(const Path& program) {
    struct stat file{};
    if (::stat(program.text().c_str(), &file) != 0 || (file.st_mode & S_ISUID) == 0 ||
        file.st_uid == ::getuid())
        return std::nullopt;
    return Error(
        errors::sandbox_unavailable,
        formatted("{} has the setuid bit: sbxc cannot watch such a sandbox, and bwrap 0.11.2 and later "
                  "refuse to run setuid",
                  program.text()),
        formatted("permit user namespaces, and as root run `chmod u-s {}`, or name a copy without the bit "
                  "with --executor; see sbxc-probe(1)",
                  shell_quote(program.text())));
}

// Only a bwrap that has every option is remembered, so a stale record can fail a launch but not weaken it.
BwrapBinary find_program(const os::ExecutorSearch& search, const std::optional<Path>& state) {
    const Path path = os::find_executor("bwrap", search, how_to_install);
    struct stat file{};
    if (!state || ::stat(path.text().c_str(), &file) != 0) return ask_for_options(path);
    const std::string record = (*state / "checked-bwrap").text();
    const auto version =
        formatted("{} {} {}.{}\n", file.st_dev, file.st_ino, file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    if (os::read_small_file(record) == version) return {path, true, true};
    BwrapBinary program = ask_for_options(path);
    try {
        if (!program.binds_descriptors || !program.sizes_tmpfs) return program;
        os::make_private_directories(*state);
        os::write_atomically(record, version);
    } catch (const Error&) {
        return program;  // the next launch asks again
    }
    return program;
}

}  // namespace sbxc::bwrap
