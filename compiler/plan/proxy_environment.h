#pragma once

#include "compiler/sandbox/sandbox.h"

namespace sbxc {

// Adds the variables and generated files that lead common tools to the proxy, and keep the sandbox's own
// loopback direct. They depend on nothing but the network's ports.
void add_proxy_environment(Sandbox& sandbox);

}  // namespace sbxc
