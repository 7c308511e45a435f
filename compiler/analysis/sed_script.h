#pragma once

#include <string_view>

namespace sbxc::evaluation {

// Whether a sed script certainly opens no file and runs no command.
bool sed_only_filters(std::string_view script);

}  // namespace sbxc::evaluation
