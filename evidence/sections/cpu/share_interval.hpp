#pragma once

#include <span>
#include <string_view>

#include "evidence/gate/edition.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

inline constexpr std::string_view kShareMethod = "wilson-between-processes/1";
inline constexpr double kShareLevel = 0.95;

// The share sum(parts) / sum(wholes), from 0 to 1, with a two-sided 95% interval. Each entry is one process,
// and `samples` is the number of samples behind them all.
//
// It is Wilson's interval at an effective number of samples: the real one, or fewer where the share varies
// more between processes than sampling explains (the design effect of a cluster sample, with Student's t for
// the few clusters). With one process that variation is unknown, and is not covered.
Estimate share_interval(std::span<const double> parts, std::span<const double> wholes, double samples,
                        const Edition& edition);

}  // namespace assay
