#pragma once

#include <array>
#include <map>
#include <string>
#include <unordered_map>

#include "backends/broker/linux/broker.h"
#include "backends/denials/access_log.h"
#include "compiler/model/sandbox.h"

namespace sbxc::broker {

// Records the broker's calls in an access log. The kernel does not say how a call ends, so this looks at what
// the sandbox and the host have at that path while the caller waits.
class Observer {
public:
    // `root` is the sandbox's.
    Observer(denials::AccessLog& log, const Sandbox& sandbox, const Descriptor& root);

    void see(const FileCall& call);
    // For a call that the broker has carried out by itself.
    void see_done(const FileCall& call);

private:
    using Kind = denials::FileAccess::Kind;

    void see_file(const FileCall& call, Kind kind, const Path& path, int scripts_before = 0);
    void examine(denials::FileAccess& access, const FileCall& call) const;
    void see_interpreter(const FileCall& call, const Path& script, int scripts_before);
    void see_address(const FileCall& call, const Destination& address);
    [[nodiscard]] Descriptor open_inside(const Path& path, int flags) const;

    denials::AccessLog& log_;
    const Sandbox& sandbox_;
    const Descriptor& root_;
    std::unordered_map<std::string, std::size_t> positions_;  // in the log, by kind and path
    std::map<std::uint16_t, bool> host_listens_;
};

}  // namespace sbxc::broker
