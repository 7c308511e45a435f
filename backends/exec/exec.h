#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "backends/denials/access_log.h"
#include "backends/denials/denial.h"
#include "backends/exec/records.h"
#include "compiler/manifest/manifest.h"
#include "compiler/scan/sensitive/scanner.h"

namespace sbxc {

struct LauncherOptions {
    std::optional<std::string> executor;
    std::optional<std::string> status_file;
    bool yes = false;
    bool strict = false;
    bool quiet = false;
    bool why = false;
    std::string why_usage = "--why";  // what a hint tells its reader to type

    // These need the planner and the analyser, which a launch does not link.
    std::function<void(Sandbox&)> add_proxy_environment = [](Sandbox&) {};
    std::function<bool(const ManifestInfo&, const Path& cwd, int status)> may_meet_denial =
        [](auto&, auto&, int) { return false; };
};

// Asks the user about a manifest whose decision is `ask`. Throws unless the answer is yes.
using ApprovalPrompt = std::function<void(const ManifestInfo&, const Sandbox&)>;

// Launches one manifest. exec() and run() return the exit status, and throw only if the command has not
// started.
class Launcher {
public:
    Launcher(LauncherOptions options, Messages messages, ApprovalPrompt prompt);

    void log_to(const Path& audit_log) { records_.log_to(audit_log); }
    void record_refusal(const Error& error) const { records_.refusal(error); }

    int exec(const std::string& manifest_name, const std::optional<std::string>& digest, Scanner& scanner) {
        return launch(ManifestFile{manifest_name, digest}, scanner);
    }
    // For a manifest that has just been compiled from this scanner's scan, and so needs no rescan.
    int run(const Manifest& manifest, Scanner& scanner) { return launch(&manifest, scanner); }

    // Of the last launch.
    [[nodiscard]] const denials::AccessLog& accesses() const { return *accesses_; }
    [[nodiscard]] const denials::Denials& last_denials() const { return denials_; }

private:
    struct ManifestFile {
        std::string name;
        std::optional<std::string> digest;
    };

    int launch(const std::variant<ManifestFile, const Manifest*>& source, Scanner& scanner);
    [[nodiscard]] LaunchRequest make_request(Sandbox sandbox, const Manifest& manifest) const;
    Outcome start_and_wait(const Manifest& manifest, LaunchRequest& request, std::exception_ptr& refusal);
    void observe(const Manifest& manifest, Sandbox& sandbox);
    void report_ending(const Outcome& outcome, const ManifestInfo& info, const Sandbox& sandbox,
                       const std::set<Path>& opened_masks, const std::string& note_of_masks);

    LauncherOptions options_;
    Messages messages_;
    ApprovalPrompt prompt_;
    Variables environment_;
    Records records_;
    std::unique_ptr<denials::AccessLog> accesses_;
    denials::Denials denials_;
    bool has_started_ = false;
};

}  // namespace sbxc
