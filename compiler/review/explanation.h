#pragma once

#include "compiler/base/value.h"
#include "compiler/review/page.h"
#include "compiler/review/reviewed.h"

namespace sbxc {

// One screen, or with `whole` every rule.
Page explain(const Reviewed& reviewed, bool whole);

// The same as a sbxc.explanation/1 document, which is always whole.
Value explanation_as_data(const Reviewed& reviewed);

}  // namespace sbxc
