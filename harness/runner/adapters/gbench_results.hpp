// What Google Benchmark wrote about one case, and which of the loops that the hooks saw it speaks of.
#pragma once

#include "evidence/import/gbench_json.hpp"
#include "harness/runner/arm_runner.hpp"

namespace assay {

inline constexpr const char* kGbenchResultsFile = "benchmark.json";

// A case as its program knows it. Several may have one name; `occurrence` counts them from 0.
struct GbenchName {
  std::string name;
  std::size_t occurrence = 0;
};

struct GbenchReport {
  GbenchContext context;
  std::optional<GbenchCase> result;  // absent if the file does not hold the case
};

// Reads and removes the file that the process left. Exit 0 proves nothing, since the library also exits with
// it after an error, so this fails the case on one, and on a file that is not the library's JSON.
GbenchReport take_gbench_report(ArmRunner& runner, const GbenchName& wanted, const Process& process);

// The library's repetitions, or their mean where it reports nothing else.
std::vector<GbenchRun> runs_of(const GbenchCase& result);

// Those of `loops` that the library reported. The others calibrated, warmed up, served a memory or profiler
// manager, or were of another case of the same name. Empty if the hooks did not see them all.
std::vector<Turn> reported_loops(const std::vector<Turn>& loops, const GbenchCase& result);

}  // namespace assay
