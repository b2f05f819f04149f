#pragma once

// A pair of unbroken loops takes over a second, so a ranking runs one only where it learns something. Once
// checks link two cases, by way of others, they give the two's unbroken ratio, and an experiment between them
// is held against that.

#include "evidence/studies/ranking/standings.hpp"

namespace assay {

// That ratio for `own`'s arms, within the noise of all checks on the way. Absent unless it agrees with
// `own`'s ratio as a check of its own would have to, and shows the same lead by itself.
std::optional<Estimate> borrow_loop_check(const Meeting& own, std::span<const Meeting> meetings);

// Bears out each meeting that lacks nothing else, and can borrow a check.
void lend_loop_checks(std::span<Meeting> meetings);

}  // namespace assay
