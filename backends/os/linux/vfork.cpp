#include "backends/os/linux/vfork.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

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
    // A child that overruns its stack must die there, and not write into this process's heap.
    constexpr std::size_t guard_bytes = 64 * limits::kibibyte;
    constexpr std::size_t mapped_bytes = 512 * limits::kibibyte;
    void* const mapped =
        ::mmap(nullptr, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapped == MAP_FAILED) return false;
    const auto unmap = [](char* start) { ::munmap(start, mapped_bytes); };
    const std::unique_ptr<char, decltype(unmap)> stack(static_cast<char*>(mapped), unmap);
    if (::mprotect(stack.get() + guard_bytes, mapped_bytes - guard_bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    const auto entry = [](void* function) -> int {
        vfork_entry([function] {
            return (*static_cast<std::function<bool()>*>(function))() ? EXIT_SUCCESS : EXIT_FAILURE;
        });
    };
    const pid_t child =
        ::clone(entry, stack.get() + mapped_bytes, CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &work);
    int status = 1;
    return child > 0 && retry_on_eintr([&] { return ::waitpid(child, &status, 0); }) == child && status == 0;
}

}  // namespace sbxc::os
