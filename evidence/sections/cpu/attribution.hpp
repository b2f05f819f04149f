#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/observation/cpu_profile.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

// One row of the record's `sampled_cpu_attribution`.
struct AttributionRow {
  std::int64_t rank = 0;
  std::string symbol;
  std::optional<std::string> source;
  std::optional<std::string> module;
  bool inlined = false;
  std::int64_t inclusive_hits = 0;
  std::int64_t self_hits = 0;
  double share_percent = 0;
  double share_low_percent = 0;
  double share_high_percent = 0;
  Estimate self_share_percent;

  void describe(auto& field) {
    field("rank", rank, "The place by inclusive share, from 1.");
    field("symbol", symbol, "The function, or module+0xoffset where it has no name.");
    field("source", source, "file:line of its most sampled line; absent without debug information.");
    field("module", module, "The file name of the executable or library that holds it.");
    field("inlined", inlined, "Whether it was only ever seen inlined.");
    field("inclusive_hits", inclusive_hits, "Samples with the function on the stack; recursion counts once.");
    field("self_hits", self_hits, "Samples with the function innermost.");
    field("share_of_target_stack_hits_percent", share_percent,
          "inclusive_hits as a percentage of all samples. In wall-clock and event profiles each sample "
          "counts by "
          "its weight.");
    field("share_low_percent", share_low_percent,
          "The lower bound of its 95% interval: statistical error only.");
    field("share_high_percent", share_high_percent, "The upper bound of that interval.");
    field("self_share_percent", self_share_percent, "The same share for self_hits, with its interval.");
  }
};

// The functions with the largest inclusive shares, and those with the largest self shares, by inclusive
// share. Throws Error if the profile is malformed.
std::vector<AttributionRow> attribute(const CpuProfile& profile, const Edition& edition);

// At most `count` of these rows, by self share: where the time itself goes.
std::vector<AttributionRow> hottest(std::vector<AttributionRow> rows, std::size_t count);

}  // namespace assay
