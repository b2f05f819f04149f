// The runner's plan for this process. All but loading it is safe in a signal handler.
#pragma once

#include <span>

#include "harness/guest/wire/causal_format.hpp"

namespace assay::probe {

/// Maps the file that the environment names, if any.
void load_causal_plan();

/// Null in a process that only gathers samples.
const CausalPlan* causal_plan();

/// Null for a site that no earlier process was sampled in.
const PlannedSite* find_planned_site(uint64_t key, uint32_t role);

/// The frame with its module's tag for an id, which makes it the same in every process.
Frame tagged_frame(Frame frame);

/// An address that the plan lacks counts as its nearest neighbour does.
bool is_in_target(std::span<const Frame> stack, uint32_t target);

}  // namespace assay::probe
