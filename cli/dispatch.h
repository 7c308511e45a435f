#pragma once

#include <string>
#include <vector>

namespace sbxc::cli {

// The whole program: takes the arguments after its name, and returns the exit status.
int dispatch(std::vector<std::string> arguments);

}  // namespace sbxc::cli
