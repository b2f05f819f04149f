#pragma once

// From a ground-truth workload's records to the figures that are checked.

#include "evidence/record/record.hpp"
#include "evidence/studies/validation/validation.hpp"

namespace assay {

// The zone around all of a workload's work.
inline constexpr std::string_view kTruthRunZone = "run";

// A record, or why there is none that can be used.
struct TruthRecord {
  std::optional<Record> record;
  std::optional<std::string> folder;
  std::string problem = "it was not begun";
  double measuring_s = 0;
};

struct TruthRecords {
  TruthRecord profile;
  TruthRecord overhead;
  std::map<std::string, TruthRecord> of_variant;
};

WorkloadFindings findings_of(const TruthWorkload& workload, const TruthRecords& records);

// The time that a comparison's candidate saves, and the time that a run's profiler adds.
Estimate percent_saved(const Estimate& ratio);
Estimate percent_added(const Estimate& ratio);

// The raw curve, straight between its points and from the origin. Absent beyond its last point.
std::optional<Estimate> predicted_at(const Curve& curve, double speedup_percent);

}  // namespace assay
