#pragma once

#include "compiler/base/value.h"
#include "compiler/review/change.h"
#include "compiler/review/page.h"
#include "compiler/review/reviewed.h"

namespace sbxc {

// Sorted, the widenings first. Swapping the sides swaps widened and narrowed, except that a change which is
// not understood is a widening either way.
Changes diff(const Reviewed& before, const Reviewed& after);

void sort_changes(Changes& changes);
bool widens(const Changes& changes);
bool fails(const Changes& changes, FailOn threshold);

// "2 widened, 1 neutral", or "no change".
std::string tally(const Changes& changes);
std::vector<Section> change_sections(const Changes& changes);
Value changes_as_data(const Changes& changes);

Page diff_page(const Reviewed& before, const Reviewed& after, const Changes& changes);
// A sbxc.diff/1 document.
Value diff_as_data(const Reviewed& before, const Reviewed& after, const Changes& changes);

}  // namespace sbxc
