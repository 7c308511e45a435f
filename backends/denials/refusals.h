#pragma once

#include <map>
#include <set>
#include <string>

#include "backends/denials/denial.h"
#include "compiler/scan/sensitive/name_rules.h"
#include "compiler/scan/sensitive/scanner.h"

namespace sbxc::denials {

// Says which grants sbxc never proposes, whatever a command asks for.
class Refusals {
public:
    Refusals(const Variables& environment, Path home, Path workspace, ScanRules rules);

    // Why not, in words. Empty if the grant may be proposed.
    [[nodiscard]] std::string against(const PolicyGrant& grant);
    // Whether the directory holds the things of many programs or projects.
    [[nodiscard]] bool is_too_wide(const Path& directory) const;
    // The rule by which a grant of this real path would be hidden all the same.
    [[nodiscard]] std::optional<std::string> secret_rule(const Path& real);

    [[nodiscard]] Scanner& scanner() { return scanner_; }

private:
    std::string against_path(PolicyGrant::Key key, const Path& path);
    std::string against_write(const Path& path);
    bool is_obeyed(const Path& path);
    [[nodiscard]] bool is_setting_in_a_home(const Path& path) const;
    const std::map<Path, Path>& linked_settings();

    Scanner scanner_;
    Path home_;
    Path workspace_;
    ScanRules rules_;
    std::set<Path> own_directories_;
    std::set<Path> search_path_;
    std::set<Path> agent_sockets_;
    std::optional<std::map<Path, Path>> linked_settings_;
    NameRules protected_names_{protected_names_table()};
};

}  // namespace sbxc::denials
