#pragma once

// Which matched layout a pair runs in.

#include "evidence/base/units.hpp"
#include "evidence/observation/experiment.hpp"

namespace assay {

// The fewest with which there is an interval.
inline constexpr int kFirstLayouts = 2 * kLayoutsPerSet;

// The pairs behind the ratio go round the layouts. Any other, being a check, takes that of the pair before
// it.
int layout_of_next(const ExperimentLog& log, Pairing next, Pairing of_ratio);
// The first unbroken check takes a typical layout instead: so few pairs cannot yet allow for an odd one.
int layout_of_check(const ExperimentLog& log);

// Whether the next pair behind the ratio is better spent in a new layout. Linking never takes much longer
// than the measuring since the last link has.
bool set_of_layouts_is_due(const ExperimentLog& log, Pairing of_ratio, Seconds measured, Seconds to_link);

// The layout whose pairs are nearest to this ratio, and so the one to profile.
int typical_layout(const ExperimentLog& log, const Metric& metric, Pairing of_ratio, double ratio);

}  // namespace assay
