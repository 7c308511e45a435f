#pragma once

#include <functional>
#include <limits>
#include <map>
#include <set>

#include "backends/held/guards.h"
#include "backends/held/holder.h"
#include "backends/held/instructions.h"
#include "compiler/scan/sensitive/scanner.h"

namespace sbxc::held {

// Since when no system call of the sandbox has created, renamed or opened for writing any file, in
// nanoseconds since 1970. A file that was born later is the host's. Every other new file counts as the
// command's.
using QuietSince = std::int64_t;
inline constexpr QuietSince always_quiet = 0;
inline constexpr QuietSince never_quiet = std::numeric_limits<QuietSince>::max();

// Finds what a command has left for a tool outside to run or obey, and has it held. It compares each new
// scan with the scanner's last one before the launch.
class PlantedFiles {
public:
    PlantedFiles(const Sandbox& sandbox, Path workspace, Path home, Scanner& scanner, Holder& holder);

    // Just before the command may run.
    void note_start();
    // While the command runs. Holds what a running tool would reload, and accepts what the host has made.
    // Returns the scan. Until the next call of the sandbox goes on, its accepted files need their mounts.
    // `before_taking` gets each path first.
    SensitivePaths review(QuietSince quiet, const std::function<void(const Path&)>& before_taking);
    // Once nothing of the sandbox runs. It does nothing the second time.
    void hold_all(QuietSince quiet);

    // Whether the last review left files for hold_all().
    [[nodiscard]] bool has_pending() const { return has_pending_; }
    [[nodiscard]] bool is_instruction(const Path& path) const {
        return instructions_ && instructions_->concerns(path);
    }
    [[nodiscard]] const Guards& guards() const { return guards_; }
    // Whether forget() is called from now on for each guard that the host removes.
    void set_watched(bool is_watched);
    // Call it when the sandbox has become quiet.
    void note_quiet(QuietSince quiet);
    // For a file that sbxc has made, and mounted read-only.
    void guard(const Path& path);
    // The host has removed this path, and with it any mount at or below it.
    void forget(const Path& path);

    // Another process can follow this one: it passes each value from `on_change` to its own replay().
    void on_change(std::function<void(const Value&)> listener) { listener_ = std::move(listener); }
    void replay(const Value& change);

    [[nodiscard]] Holder& holder() const { return holder_; }
    [[nodiscard]] Scanner& scanner() const { return scanner_; }

private:
    struct Known {
        Obeyed obeyed;
        std::optional<Content> content{};  // of a file without a mount, to put it back
        std::optional<QuietSince> unopened_at{};
        bool names_work_tree = false;
    };
    // An entry that differs from what is known. Without `obeyed.status`, a link is missing.
    struct Suspect {
        Path path;
        Obeyed obeyed;
        std::optional<Content> remainder{};
        std::string reason{};
    };
    enum class Scope { reloaded, all };

    Rescan settle(Scope scope, QuietSince quiet, const std::function<void(const Path&)>& before_taking);
    bool open_directories(const Rescan& rescan, Scope scope, bool is_last_round);
    std::vector<Suspect> find_suspects(const ObeyedFiles& obeyed, QuietSince quiet);
    void add_changed_links(const ObeyedFiles& obeyed, std::vector<Suspect>& suspects) const;
    void expand(const Path& path, Obeyed obeyed, const std::function<void(const Path&, const Obeyed&)>& take);
    bool is_from_host(const Path& path, const Obeyed& obeyed, QuietSince quiet);
    std::optional<Suspect> compare(const Path& path, const Obeyed& obeyed);
    [[nodiscard]] bool is_copy_of_guarded(const Path& path, const Content& content) const;
    [[nodiscard]] bool is_work_tree_of(const Path& git_directory, std::string_view value) const;
    void forget_ended_guards();
    void remember(const Path& path, const Obeyed& obeyed);
    void accept(const Path& path, const Obeyed& obeyed);
    [[nodiscard]] int rank(const Suspect& suspect) const;
    void disarm(const Suspect& suspect);

    Guards guards_;
    Path workspace_;
    Scanner& scanner_;
    Holder& holder_;
    std::int64_t launched_;
    std::int64_t started_;      // a tick earlier
    std::int64_t writes_from_;  // no file that the command changes gets an earlier time
    std::optional<PlantedInstructions> instructions_;  // unless the command can write nothing
    std::map<Path, Known> known_;
    std::set<Path> accepted_;
    std::map<Path, FileVersion> replayed_;
    std::map<Path, std::function<void()>, std::greater<>> opened_;  // directories, deepest first
    std::set<Path> emptied_;
    std::uint64_t remembered_bytes_ = 0;
    std::function<void(const Value&)> listener_;
    bool has_pending_ = false;
    bool is_watched_ = false;
    bool is_done_ = false;
};

}  // namespace sbxc::held
