// Which part of each site's segments lies in each target: the tables of a plan.
#pragma once

#include "harness/profilers/causal/causal_targets.hpp"

namespace assay {

struct SiteTables {
  std::vector<probe::PlannedSite> sites;
  std::vector<probe::PlannedAddress> addresses;
  std::vector<double> time_errors;  // for each target, the relative standard error of its share
};

// `names` must cover every stack of `traces`.
SiteTables make_site_tables(const CausalTraces& traces, const CausalNames& names,
                            const std::vector<ChosenTarget>& targets);

}  // namespace assay
