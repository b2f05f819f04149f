#pragma once

// The other processes that this one's parent has started.

#include <string_view>

namespace assay {

bool parent_is_named(std::string_view name);

// Whether one of them runs another program than this process does, and than the parent, as a child does just
// after its fork.
bool has_sibling_of_other_program();

}  // namespace assay
