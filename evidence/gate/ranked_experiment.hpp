// A comparison that is one experiment of a ranking gates nothing, and favours neither arm. All that is asked
// of it is an interval that the usual checks bear out. Its plan has no tolerance, so to those checks a pass
// is the candidate's lead, and a regression the baseline's.
#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

inline bool is_ranked_comparison(const Observations& observations) {
  return observations.identity.ranking && observations.comparison;
}

// Replaces a gate's assessment by `measured` or `inconclusive`, and takes back a `change` that unbroken loops
// or solo pairs do not yet back.
void assess_for_ranking(const Observations& observations, const Edition& edition, Experiment& comparison);

// Whether its loops are restarted and unchecked, and the checks of the ranking's other experiments could
// stand in for its own.
bool may_borrow_loop_check(const Observations& observations, Pairing pairing);

// The solo pairs that check a fine pairing come early, since the interval is of no use without them.
bool ranking_needs_solo_pair(const Observations& observations, const Edition& edition, Pairing pairing);

}  // namespace assay
