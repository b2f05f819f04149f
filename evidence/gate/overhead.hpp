// A run's ratio is its profiler's overhead, a few percent that solo pairs cannot resolve. So `auto` puts
// finely paired ones between them. Those give the overhead and nothing else: times, budgets and the profile
// still come from processes that ran alone.
#pragma once

#include "evidence/gate/experiment.hpp"
#include "evidence/gate/pairing_choice.hpp"

namespace assay {

// Whether any fine pairs are there for the overhead alone. A pairing that the user names gives the profile
// too.
bool pairs_overhead_apart(const Observations& observations);

// What rules such pairs out, however well the workload would bear them.
std::optional<Obstacle> obstacle_to_overhead_pairs(const Observations& observations);

// Why the plan leaves no room for them. Needs the warm-ups.
std::optional<Obstacle> lack_of_room_for_overhead_pairs(const Observations& observations,
                                                        const Edition& edition);

// The time in which they and the solo pairs would each give an interval, in seconds. Absent without a
// warm-up.
std::optional<double> time_with_overhead_pairs(const Observations& observations, const Edition& edition);

// How far the further bound lies from the estimate, over how far it may in a well known overhead. Absent
// without an interval of ratios.
std::optional<double> relative_margin(const std::optional<Ratio>& overhead, const Edition& edition);

bool is_well_known(const std::optional<Ratio>& overhead, const Edition& edition);

}  // namespace assay
