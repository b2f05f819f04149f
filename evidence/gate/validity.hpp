#pragma once

// Fine pairings are precise, but blind to some kinds of slowdown. These checks look for them, mostly in
// the solo runs that are mixed in.

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// How many pairs ran before the pairing was chosen. An experiment that began again is warm already, and opens
// with a solo pair that counts.
std::size_t opening_count(const ExperimentLog& log);

// Each core has moods of its own, so `auto` keeps a relay of one-threaded arms on one. Both of these go by
// the warm-ups and the opening pairs.
bool relays_on_one_core(const Observations& observations, const Edition& edition);
bool mostly_waits(const Observations& observations, const Edition& edition);

// The first reason why `pairing` would mislead, judged from the warm-ups and the first `pair_count` pairs.
std::optional<Limitation> check_validity(const Observations& observations, const Edition& edition,
                                         Pairing pairing, std::size_t pair_count);

// Whether the solo pairs so far either clear `pairing` or are enough to condemn it. The runner waits for this
// before a pass.
bool has_enough_solo_pairs(const Observations& observations, const Edition& edition, Pairing pairing);

// Whether a solo pair speaks against the ratio of `pairing`, and too few have run to tell. The runner waits
// for more before an alarm too.
bool solo_ratio_is_in_doubt(const Observations& observations, const Edition& edition, Pairing pairing);

}  // namespace assay
