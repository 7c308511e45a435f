// Usage: sbxc_bwrap_seccomp OUTPUT.cpp
// Compiles the system call filter, and writes the definition of filter_program().
// It forbids only what the namespaces miss: a filter on local sockets or ptrace breaks everyday tools.

#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "backends/broker/linux/filtered_calls.h"
#include "compiler/base/linux/descriptor.h"

namespace {

void check(int result) {
    if (result < 0) throw std::runtime_error(std::strerror(-result));
}

class Filter {
public:
    Filter() {
        if (!context_) throw std::runtime_error("libseccomp cannot start");
        // The numbers of another ABI, such as i386 or x32, would pass every rule.
        check(seccomp_attr_set(context_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)));
#if SCMP_VER_MAJOR > 2 || SCMP_VER_MINOR >= 5
        // The kernel tries the filter on every call's number as it loads it. A search tree does that fastest.
        check(seccomp_attr_set(context_.get(), SCMP_FLTATR_CTL_OPTIMIZE, 2));
#endif
    }

    void refuse(const char* call, unsigned error, std::optional<scmp_arg_cmp> condition = {}) {
        const int number = seccomp_syscall_resolve_name(call);
        if (number == __NR_SCMP_ERROR)
            throw std::runtime_error(std::string("libseccomp does not know ") + call);
        check(seccomp_rule_add_array(context_.get(), SCMP_ACT_ERRNO(error), number, condition ? 1 : 0,
                                     condition ? &*condition : nullptr));
    }

    [[nodiscard]] std::string as_string_literal() const {
        const sbxc::Descriptor file(::memfd_create("filter", 0));
        check(seccomp_export_bpf(context_.get(), file.get()));
        std::string literal = "\"";
        unsigned char byte = 0;
        for (off_t at = 0; ::pread(file.get(), &byte, 1, at) == 1; ++at) {
            literal += '\\';
            for (const int shift : {6, 3, 0}) literal += static_cast<char>('0' + ((byte >> shift) & 7));
        }
        return literal + "\"sv";
    }

private:
    std::unique_ptr<void, void (*)(void*)> context_{seccomp_init(SCMP_ACT_ALLOW), seccomp_release};
};

// The kernel reads only 32 bits of such an argument, so the others must not matter here either.
scmp_arg_cmp int_argument_is(unsigned position, scmp_datum_t value) {
    return {position, SCMP_CMP_MASKED_EQ, 0xffffffff, value};
}

void refuse_user_namespaces(Filter& filter) {
    const unsigned clone_flags = seccomp_arch_native() == SCMP_ARCH_S390X ? 1 : 0;
    filter.refuse("unshare", EPERM, {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}});
    filter.refuse("clone", EPERM, {{clone_flags, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER}});
}

std::string program(bool user_namespaces, bool with_observer) {
    Filter filter;
    for (const scmp_datum_t request : {TIOCSTI, TIOCLINUX, TIOCSETD})
        filter.refuse("ioctl", EPERM, int_argument_is(1, request));
    for (const char* call : {"init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load"})
        filter.refuse(call, EPERM);
    // Its operations pass no filter. With this error, libuv and others use plain calls.
    for (const char* call : {"io_uring_setup", "io_uring_enter", "io_uring_register"})
        filter.refuse(call, ENOSYS);
    // It reaches the hypervisor from any network namespace.
    filter.refuse("socket", EPERM, int_argument_is(0, AF_VSOCK));
    // Its flags lie in memory, which a filter cannot read. With this error, libc falls back on clone.
    if (!user_namespaces) filter.refuse("clone3", ENOSYS);
    if (with_observer) {
        // Once sbxc's listener is closed, one of the command's own could let the broker's calls go on.
        constexpr scmp_datum_t listener = SECCOMP_FILTER_FLAG_NEW_LISTENER;
        filter.refuse("seccomp", EBUSY, {{1, SCMP_CMP_MASKED_EQ, listener, listener}});
    } else {
        for (const auto& call : sbxc::broker::filtered_calls) filter.refuse(call.name, EPERM);
        if (!user_namespaces) refuse_user_namespaces(filter);
    }
    return filter.as_string_literal();
}

}  // namespace

int main(int count, char** arguments) {
    try {
        if (count != 2) throw std::runtime_error("usage: sbxc_bwrap_seccomp OUTPUT.cpp");
        const auto choice = [](bool with_observer) {
            return "user_namespaces ? " + program(true, with_observer) + " : " +
                   program(false, with_observer);
        };
        std::ofstream output(arguments[1]);
        output << "#include \"backends/bwrap/linux/filter_program.h\"\nusing namespace std::literals;\n"
               << "std::string_view sbxc::bwrap::filter_program(bool user_namespaces, bool with_observer) {\n"
               << "    if (with_observer) return " << choice(true) << ";\n    return " << choice(false)
               << ";\n}\n";
        return output.flush() ? 0 : 1;
    } catch (const std::exception& error) {
        std::cerr << "sbxc_bwrap_seccomp: " << error.what() << '\n';
        return 1;
    }
}
