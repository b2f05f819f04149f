#pragma once

// A gate's cases that differ only in a size, as one curve of ratios. No file stores it, and it changes no
// verdict.

#include "evidence/record/suite.hpp"
#include "evidence/studies/sweeps/sweep.hpp"

namespace assay {

enum class GrowthChange {
  none_shown,
  steeper,  // the larger the size, the worse the candidate does
  flatter,
  fixed_cost  // the ratio depends on the size, but as it does when each call costs a constant more or less
};

struct FamilyPoint {
  std::string at;
  double size = 0;
  Estimate worsening;
};

struct FamilyCurve {
  std::string name;  // with `{NAME}` in place of the parameter
  std::string parameter;
  std::vector<FamilyPoint> points;  // by rising size; at least kFewestSizesForGrowth
  Verdict verdict = Verdict::pass;  // the worst of those cases'
  // The candidate's exponent less the baseline's, inverted where higher is better.
  Estimate exponent_change;
  GrowthChange change = GrowthChange::none_shown;

  bool has_other_growth() const { return change == GrowthChange::steeper || change == GrowthChange::flatter; }
};

// Those whose growth changed come first, and then the worst. Cases without a ratio or a positive size are
// left out.
std::vector<FamilyCurve> family_curves(std::span<const SuiteCase> cases);

}  // namespace assay
