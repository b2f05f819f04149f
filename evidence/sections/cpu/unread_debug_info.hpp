#pragma once

#include <span>

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/call_stacks.hpp"

namespace assay {

// For a profile of any kind, with its samples or blocks by stack: the limitation, if a notable share of them
// has a frame whose debug information was built but could not be read. It names the commonest cause.
std::optional<Limitation> unread_debug_info(const CallStacks& profile, std::span<const std::int64_t> amounts,
                                            const LimitationThresholds& notable);

}  // namespace assay
