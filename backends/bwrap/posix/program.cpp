#include "backends/bwrap/posix/program.h"

#include <cstring>

#include "backends/host/posix/io.h"
#include "backends/host/posix/keeper.h"
#include "compiler/base/format.h"

namespace sbxc::bwrap {
namespace {

constexpr std::string_view how_to_install =
    "install bubblewrap 0.5 or later (`apt install bubblewrap`, `dnf install bubblewrap`), or name it with "
    "--executor";

bool lists(std::string_view usage, std::string_view option) {
    const auto entry = formatted(" {} ", option);
    return ::memmem(usage.data(), usage.size(), entry.data(), entry.size()) != nullptr;
}

// The text of --help stands in the file, and reading it there saves starting bwrap twice.
std::string usage_of(const Path& path) {
    auto bytes = host::read_small_file(path.text());
    if (bytes && bytes->starts_with("\177ELF") && lists(*bytes, "--unshare-pid")) return std::move(*bytes);
    return host::capture({path, {"bwrap", "--help"}}).output;
}

}  // namespace

Program find_program(const host::ExecutorSearch& search) {
    const Path path = host::find_executor("bwrap", search, how_to_install);
    const std::string usage = usage_of(path);
    for (const char* option : {"--json-status-fd", "--clearenv", "--perms"}) {
        if (lists(usage, option)) continue;
        throw Error(errors::executor_missing,
                    formatted("{} is too old, or is not bwrap: it lacks {}", path.text(), option),
                    std::string(how_to_install));
    }
    return {path, lists(usage, "--ro-bind-fd"), lists(usage, "--size")};
}

}  // namespace sbxc::bwrap
