#pragma once

namespace assay {

// The table of traces: calls `visit` with each one's file name and its member of Observations.
void for_each_trace(auto& observations, auto visit) {
  visit("timeline.json", observations.timeline);
  visit("baseline-timeline.json", observations.baseline_timeline);
  visit("cpu-profile.json", observations.cpu_profile);
  visit("baseline-cpu-profile.json", observations.baseline_cpu_profile);
  visit("heap-profile.json", observations.heap_profile);
  visit("baseline-heap-profile.json", observations.baseline_heap_profile);
  visit("causal-profile.json", observations.causal_profile);
}

}  // namespace assay
