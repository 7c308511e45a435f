#pragma once

#include <memory>

#include "compiler/scan/scanner.h"

namespace sbxc::cli {

// One for this host, which shows its progress on a terminal.
std::unique_ptr<Scanner> make_scanner(bool cache);

}  // namespace sbxc::cli
