#pragma once

// The figure that a case stands on, value by value: for replays, and for plots.

#include "evidence/observation/replay.hpp"
#include "evidence/record/record.hpp"

namespace assay {

// Under the record's own edition: its ratio or, if it has none, its median call. Absent if it failed, or its
// metric is not always positive.
std::optional<Figure> figure_of(const Observations& observations, const Record& record);

// The one that a replay under `edition` judges: a comparison's ratio, and otherwise the median call.
std::optional<Figure> figure_to_replay(const Observations& observations, const Record& record,
                                       const Edition& edition);

Concluded outcome_to_replay(const Record& record);

Circumstances circumstances_of(const Observations& observations);

}  // namespace assay
