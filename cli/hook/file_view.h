#pragma once

#include "cli/hook/conversation.h"
#include "compiler/report/sandbox_report.h"

namespace sbxc::hook {

// A host's file tools work outside any sandbox. This shows them the files as a sandbox has them.
class FileView {
public:
    FileView(const Conversation& conversation, const Manifest& manifest, Scanner& scanner);

    // The path that a tool must open on the host to get what a command gets at `inside`. Throws if a command
    // would not have that access.
    [[nodiscard]] Path host_path(const Path& inside, Access access) const;

    // What a search of this directory of the host would read and a command cannot, relative to the directory.
    [[nodiscard]] std::vector<std::string> hidden_below(const Path& directory) const;

    [[nodiscard]] const Sandbox& sandbox() const { return report_.sandbox; }
    [[nodiscard]] const ScanRules& scan_rules() const { return report_.sandbox.launch_options.scan_rules; }

private:
    void require_plain_new_file(const Path& inside) const;

    const Conversation* conversation_;
    SandboxReport report_;
    Scanner* scanner_;
};

// Whether the host itself keeps this real path for the model, as it does a plan or a command's long output.
bool is_hosts_own_file(const Conversation& conversation, const Path& real, Access access);

Path real_path(Scanner& scanner, const Path& path);

}  // namespace sbxc::hook
