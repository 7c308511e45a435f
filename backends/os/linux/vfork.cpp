#include "backends/os/linux/vfork.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "backends/os/linux/io.h"
#include "compiler/base/limits.h"

namespace sbxc::os {
namespace {

// Not inlined, so that the child writes only below the frame that its parent returns to.
[[noreturn, gnu::noinline]] void vfork_entry(const std::function<int()>& work) {
    int status = EXIT_FAILURE;
    try {
        status = work();
    } catch (...) {
        status = EXIT_FAILURE;
    }
    ::_exit(status);
}

}  // namespace

// NOLINTBEGIN(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork): on Linux the child may make any call.
pid_t vfork_run(const std::function<int()>& work) {
    const pid_t child = ::vfork();  // NOLINT(bugprone-unsafe-functions,cert-msc*): the parent waits anyway
    if (child == 0) vfork_entry(work);
    return child;
}
// NOLINTEND(clang-analyzer-*.vfork,clang-analyzer-unix.Vfork)

int shell_status(int wait_status) {
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

bool run_in_child(std::function<bool()> work) {
    constexpr std::size_t stack_bytes = 128 * limits::kibibyte;
    // Unfilled, since the child touches few of its pages.
    const auto stack = std::make_unique_for_overwrite<std::array<char, stack_bytes>>();
    const auto entry = [](void* function) -> int {
        vfork_entry([function] {
            return (*static_cast<std::function<bool()>*>(function))() ? EXIT_SUCCESS : EXIT_FAILURE;
        });
    };
    const pid_t child =
        ::clone(entry, stack->data() + stack_bytes, CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &work);
    int status = 1;
    return child > 0 && retry_on_eintr([&] { return ::waitpid(child, &status, 0); }) == child && status == 0;
}

}  // namespace sbxc::os
