#include "backends/proxy/linux/confine.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>
#include <map>
#include <thread>

#include "backends/proxy/linux/socket_source.h"
#include "tests/support/catch.h"

namespace sbxc::test {
namespace {

bool works_in_child(const std::function<bool()>& action, bool confined) {
    constexpr int failed = 7;
    const pid_t child = ::fork();
    if (child == 0) {
        if (confined) proxy::confine();
        ::_exit(action() ? 0 : failed);
    }
    int status = -1;
    REQUIRE(::waitpid(child, &status, 0) == child);
    REQUIRE(WIFEXITED(status));
    REQUIRE((WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == failed));
    return status == 0;
}

bool opens(const std::string& path, int flags) {
    return ::open(path.c_str(), flags | O_CLOEXEC) >= 0;
}

TEST_CASE("a confined proxy keeps sockets, threads and the resolver's files") {
    CHECK(works_in_child([] { return ::socket(AF_INET, SOCK_STREAM, 0) >= 0; }, true));
    CHECK(works_in_child([] { return opens("/etc/passwd", O_RDONLY); }, true));
    CHECK(works_in_child(
        [] {
            bool ran = false;
            std::thread([&ran] { ran = true; }).join();
            return ran;
        },
        true));
}

TEST_CASE("a confined proxy loses the rest") {
    const std::map<std::string, std::function<bool()>> actions{
        {"execute", [] { return ::execl("/bin/true", "true", nullptr) == 0; }},
        {"fork", [] { return ::fork() >= 0; }},
        {"open for writing", [] { return opens("/dev/null", O_WRONLY); }},
        {"make a Unix socket", [] { return ::socket(AF_UNIX, SOCK_STREAM, 0) >= 0; }},
        {"listen", [] { return ::listen(::socket(AF_INET, SOCK_DGRAM, 0), 1) != 0 && errno == EOPNOTSUPP; }},
        {"signal", [] { return ::kill(::getpid(), 0) == 0; }},
        {"outlive its parent", [] { return ::prctl(PR_SET_PDEATHSIG, 0) == 0; }},
    };
    for (const auto& [name, action] : actions) {
        INFO(name);
        CHECK(works_in_child(action, false));
        CHECK_FALSE(works_in_child(action, true));
    }
}

TEST_CASE("with Landlock, a confined proxy cannot read the user's files or its parent's environment") {
    if (::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0) {
        WARN("skipped: this kernel has no Landlock");
        return;
    }
    for (const auto& path : {std::string("/tmp"), "/proc/" + std::to_string(::getpid()) + "/environ"}) {
        INFO(path);
        CHECK(works_in_child([&] { return opens(path, O_RDONLY); }, false));
        CHECK_FALSE(works_in_child([&] { return opens(path, O_RDONLY); }, true));
    }
}

TEST_CASE("with Landlock, a confined proxy cannot make a file of its channel's socket") {
    if (::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0) {
        WARN("skipped: this kernel has no Landlock");
        return;
    }
    const std::string name = "/tmp/sbxc-test-socket-" + std::to_string(::getpid());
    sockaddr_un address{AF_UNIX, {}};
    name.copy(std::data(address.sun_path), name.size());
    for (const bool confined : {false, true}) {
        const Descriptor socket(::socket(AF_UNIX, SOCK_SEQPACKET, 0));
        const auto binds = [&] {
            return ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
        };
        CHECK(works_in_child(binds, confined) == !confined);
        ::unlink(name.c_str());
    }
}

TEST_CASE("the helper in the sandbox's network makes no Unix socket for a confined proxy") {
    std::array<int, 2> ends{};
    REQUIRE(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    const Descriptor ours(ends[0]);
    const Descriptor theirs(ends[1]);
    char entered = 0;
    const pid_t sandbox = ::fork();
    if (sandbox == 0) {
        entered = ::unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 ? 'y' : 'n';
        ::_exit(::write(theirs.get(), &entered, 1) == 1 && ::read(theirs.get(), &entered, 1) == 1 ? 0 : 1);
    }
    REQUIRE(::read(ours.get(), &entered, 1) == 1);
    const auto makes = [sandbox](int family) {
        const auto action = [&] {
            const proxy::SocketSource source(sandbox);
            proxy::confine();
            return static_cast<bool>(source.make(family));
        };
        return works_in_child(action, false);
    };
    if (entered == 'y') {
        CHECK(makes(AF_INET));
        CHECK_FALSE(makes(AF_UNIX));
    } else {
        WARN("skipped: this host has no user namespaces");
    }
    REQUIRE(::write(ours.get(), &entered, 1) == 1);
    REQUIRE(::waitpid(sandbox, nullptr, 0) == sandbox);
}

}  // namespace
}  // namespace sbxc::test
