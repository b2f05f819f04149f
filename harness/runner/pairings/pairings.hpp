#pragma once

#include <set>

#include "harness/runner/arm_process.hpp"

namespace assay {

using OpenedLibraries = std::map<Arm, std::set<fs::path>>;

struct PairOrder {
  Pairing pairing = Pairing::alternate;
  Arm first = Arm::reference;
  Length length = Length::normal;
  bool is_warm_up = false;
  std::vector<Arm> arms;               // an `alternate` pair may leave one out
  std::map<Arm, Profiler*> profilers;  // of the arms that are profiled
  std::int64_t seed = 0;               // these two give the order of a lockstep pair's rounds
  std::size_t index = 0;
  OpenedLibraries* opened_libraries = nullptr;  // if set, gets what each arm opens with dlopen
};

// Runs one pair of fresh processes, filling in `pair` as they end. After WorkloadFailure or Interrupted
// nothing is left running.
void run_pair(Rig& rig, const CaseSetup& setup, const PairOrder& order, Pair& pair);

}  // namespace assay
