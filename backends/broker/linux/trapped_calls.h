#pragma once

#include <linux/seccomp.h>

#include "backends/broker/linux/broker.h"

// Which system calls wait for the broker, and what their arguments mean.
namespace sbxc::broker {

// Loads the filter into this process, and returns its listener. Empty if the host gives none.
Descriptor load_call_filter(Broker::Scope scope);

// Fills in the rest of a call that has its thread and its number.
void describe_call(FileCall& call, const seccomp_data& data, Broker::Scope scope);

}  // namespace sbxc::broker
