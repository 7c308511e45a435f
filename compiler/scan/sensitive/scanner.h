#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "compiler/scan/fs/disk.h"
#include "compiler/scan/fs/user_directories.h"
#include "compiler/scan/git/config.h"
#include "compiler/scan/scan.h"

namespace sbxc {

class CachedFileSystem;
class SensitiveScanner;

// Something that a tool outside the sandbox will run or obey, or a link on the way to it.
struct Obeyed {
    enum class Form { file, link, git_config, git_state, git_pointer };  // a `file` may be a directory

    Form form = Form::file;
    std::string rule{};
    bool read_only = false;   // it gets a mount. What git ignores gets none, so that it can be removed
    bool reloaded = false;    // a tool may load it while the command runs
    bool in_package = false;  // an installed package has shipped it
    bool is_in_git = false;
    std::set<Path> named_by{};  // the configs and links that make it matter, unless its name does
    GitConfig config{};         // of the form git_config
    FileStatus status{};
};
using ObeyedFiles = std::map<Path, Obeyed>;  // by real path

// The trees of the last search, after a command has written to them.
struct Rescan {
    enum class Depth { obeyed, secrets_too };

    ObeyedFiles obeyed;
    SensitivePaths sensitive;
    std::vector<Path> instructions;
    std::vector<Path> unlistable;  // but for those that the last search hid
};

// What a file at some path could be, by names alone. Each includes those before it.
enum class Relevance {
    none,
    secret,
    leads_to_obeyed,  // such as web/.vscode
    obeyed,
    leads_to_reloaded,  // such as .vscode
    reloaded,           // such as .vscode/tasks.json
};

struct ScanOptions {
    bool cache = true;
    // Called now and then once a scan has taken a second, and then with 0 at its end.
    std::function<void(std::size_t entries)> progress{};
};

// Looks at this host. It remembers what it listed, so that a second look costs little. This is all that exec
// needs: compiler/scan/host adds the workspace, PATH and the toolchains.
class Scanner {
public:
    Scanner(Variables environment, ScanOptions options);
    Scanner(std::unique_ptr<Disk> disk, Variables environment, ScanOptions options);
    Scanner(const Scanner&) = delete;
    Scanner& operator=(const Scanner&) = delete;
    ~Scanner();

    // Searches the rules' trees, the host's own credential files and sbxc's own directories.
    SensitivePaths find_sensitive(const ScanRules& rules, const Path& home,
                                  const std::optional<Path>& workspace = {});

    // These go by the last search, and leave its result as it is.
    [[nodiscard]] const ObeyedFiles& obeyed();
    [[nodiscard]] const SensitivePaths& sensitive();
    [[nodiscard]] const std::vector<Path>& roots();         // the directories that it walked
    [[nodiscard]] const std::vector<Path>& instructions();  // for agents: see instruction_places()
    Rescan rescan(Rescan::Depth depth);
    Relevance relevance(const Path& path);
    // The protected files that git's index has moved on from, and that git could not update.
    std::set<Path> stale_files();
    // Whether git's index has this very content for the file. Nothing if git does not track it.
    std::optional<bool> matches_index(const Path& file);

    Disk& disk();
    PathInfo examine(const Path& path);

    // The disk as it is now.
    CachedFileSystem look();
    SensitiveScanner& sensitive_scanner();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace sbxc
