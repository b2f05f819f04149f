#pragma once

#include "evidence/gate/experiment.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// Absent if no process of the arm was launched.
std::optional<ArmSummary> summarise_arm(const Observations& observations, Arm arm);

// Whether times and memory were those of an emulator, and say nothing about the workload.
bool ran_under_valgrind(const ExperimentLog& log);

}  // namespace assay
