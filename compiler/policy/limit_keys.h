#pragma once

#include "compiler/policy/entry.h"

namespace sbxc {

void apply_timeout(const PolicyEntry& entry);
void apply_memory_limit(const PolicyEntry& entry);
void apply_process_limit(const PolicyEntry& entry);
void apply_file_size_limit(const PolicyEntry& entry);
void apply_temp_size_limit(const PolicyEntry& entry);

}  // namespace sbxc
