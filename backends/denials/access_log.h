#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "compiler/base/path.h"

namespace sbxc::denials {

// What a process of the sandbox asked for. The command chooses all of it, so it is evidence and no more.
struct FileAccess {
    enum class Kind { look, list, read, execute, connect, write, create, make_directory, remove };
    Kind kind;
    Path path;                // inside, with no link followed
    bool found = false;       // whether the sandbox had the path
    bool has_parent = false;  // for one that was to be made
    bool on_host = false;     // whether the call could have worked outside; known only where it matters
    std::string program{};
    int thread = 0;
    std::size_t order = 0;  // of the last such call

    [[nodiscard]] bool changes() const { return kind >= Kind::write; }
    [[nodiscard]] bool makes() const { return kind == Kind::create || kind == Kind::make_directory; }
};

struct OtherAccess {
    enum class Kind {
        refused_by_proxy,  // subject: HOST:PORT
        passed_by_proxy,
        host_port,  // subject: a port on which the host's loopback has a listener
        allowed_port,
        direct,       // subject: ADDRESS:PORT, without the proxy
        name_lookup,  // without the proxy
        user_namespace,
        filtered_call,  // subject: its name
    };
    Kind kind;
    std::string subject{};
    std::string program{};
    std::string rule{};  // these two are the proxy's
    std::string fix{};
    std::size_t order = 0;
};

// What sbxc saw of one run. Read it once the run is over.
class AccessLog {
public:
    // The broker gets the calls that write in any case. Every other call costs about 15 µs.
    enum class Scope { writes, all };
    static constexpr std::size_t max_files = 500'000;
    static constexpr std::size_t max_path_bytes = std::size_t{64} << 20U;  // of all files together
    static constexpr std::size_t max_others = 1000;

    explicit AccessLog(Scope wanted) : scope(wanted) {}

    // Any thread may call these three.
    std::size_t next_order();
    void add(OtherAccess access);
    void set_proxy_client(std::string program);

    [[nodiscard]] const std::vector<OtherAccess>& others() const { return others_; }
    [[nodiscard]] bool has_room_for_file() const {
        return files.size() < max_files && path_bytes < max_path_bytes;
    }
    [[nodiscard]] bool is_complete() const {
        return has_broker && scope == Scope::all && has_room_for_file() && others_.size() < max_others;
    }

    const Scope scope;
    bool has_broker = false;
    std::vector<FileAccess> files;
    std::size_t path_bytes = 0;
    std::set<Path> done_by_broker;      // writes that the mounts would have refused
    std::set<std::uint16_t> own_ports;  // that the command has bound

private:
    std::mutex mutex_;
    std::size_t order_ = 0;
    std::vector<OtherAccess> others_;
    std::string proxy_client_;
};

}  // namespace sbxc::denials
