#pragma once

#include <functional>

#include "evidence/observation/metric.hpp"
#include "evidence/studies/sweeps/sweep.hpp"
#include "evidence/studies/sweeps/sweep_layout.hpp"

namespace assay {

struct SweptAlternative {
  std::string name;
  SweepMember member;
  std::optional<Estimate> value;  // of the metric; absent if it failed
};

// The first alternative's value over the second's, from paired rounds, with bounds that hold together. The
// arguments are indices. Where it gives nothing, the two values' own bounds are used.
using PairRatio = std::function<std::optional<Estimate>(std::size_t, std::size_t)>;

// A pure function of its arguments. Empty if no numeric parameter has two values. Where some values are not
// positive, `differences` takes the place of `paired`, and gives the first's value less the second's.
std::vector<Sweep> make_sweeps(std::span<const SweptAlternative> alternatives, const Metric& metric,
                               const PairRatio& paired = {}, const PairRatio& differences = {});

}  // namespace assay
