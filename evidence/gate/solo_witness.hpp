// A relay cannot see what goes on while an arm is stopped: a device, a timer, another program. Solo pairs see
// it all, but are noisy. So a relay's verdict stands only as far as they bear it out.
//
// So does a claimed gain in any fine pairing. The other checks allow for a part of the change, which is
// little when there is none, but could be all that a gain lacks.
#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/gate/verdict.hpp"
#include "evidence/observation/observations.hpp"
#include "evidence/stats/descriptive.hpp"

namespace assay {

// The log ratios of the solo pairs, and the median of the finely paired ones. Each is less its layout's
// effect.
struct SoloRatios {
  stats::Values solo;  // empty if there is no finely paired one
  double paired = 0;
};
SoloRatios solo_ratios(std::span<const Pair> pairs, const Metric& metric, Pairing pairing);

// What the solo pairs among `pairs` say of the finely paired ones among them.
struct SoloWitness {
  bool backs_pass = false;
  bool backs_regression = false;
  bool suggests_slowdown = false;  // their own estimate is beyond what a pass may hide
  bool disputes = false;  // and clearly more than the relay's, so that more of them may well refute it
  bool refutes = false;
  Figures figures;  // for a limitation

  bool backs(Verdict verdict) const { return verdict == Verdict::pass ? backs_pass : backs_regression; }
};

bool needs_solo_witness(const Observations& observations, Pairing pairing);

// Where no witness is needed, all is backed.
SoloWitness hear_solo_pairs(const Observations& observations, const Edition& edition, Pairing pairing,
                            std::span<const Pair> pairs);
SoloWitness hear_solo_pairs(const Observations& observations, const Edition& edition, Pairing pairing);

}  // namespace assay
