#pragma once

#include "compiler/scan/host_view.h"
#include "compiler/scan/scanner.h"

namespace sbxc {

// See Scanner::locate.
Location find_location(HostView& host, const std::optional<std::string>& workspace,
                       const std::optional<std::string>& cwd);

}  // namespace sbxc
