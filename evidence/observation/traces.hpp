#pragma once

#include "evidence/observation/arm.hpp"

namespace assay {

// The table of traces: calls `visit` with each one's file name and its member of Observations.
void for_each_trace(auto& observations, auto visit) {
  visit("timeline.json", observations.main().timeline);
  visit("baseline-timeline.json", observations.arms[other(observations.main_arm())].timeline);
  visit("cpu-profile.json", observations.arms.subject.cpu_profile);
  visit("baseline-cpu-profile.json", observations.arms.reference.cpu_profile);
  visit("heap-profile.json", observations.arms.subject.heap_profile);
  visit("baseline-heap-profile.json", observations.arms.reference.heap_profile);
  visit("causal-profile.json", observations.arms.subject.causal_profile);
}

}  // namespace assay
