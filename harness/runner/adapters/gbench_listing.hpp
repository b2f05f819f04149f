#pragma once

#include "harness/runner/adapters/adapter.hpp"

namespace assay {

// The benchmarks in an arm's program, told apart from whatever else its main() prints.
std::vector<ListedCase> list_benchmarks(ArmRunner& runner, const std::optional<std::string>& filter);

// Whether its library takes --benchmark_min_time=100x, as versions from 1.8 do.
bool takes_iteration_flag(ArmRunner& runner);

}  // namespace assay
