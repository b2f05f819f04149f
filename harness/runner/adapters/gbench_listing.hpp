#pragma once

#include "harness/runner/adapters/adapter.hpp"
#include "harness/runner/adapters/gbench_results.hpp"

namespace assay {

// The benchmarks in an arm's program, told apart from whatever else its main() prints. The second case of a
// name is listed as "NAME #2".
std::vector<ListedCase> list_benchmarks(ArmRunner& runner, const std::optional<std::string>& filter);

// What such a name would stand for; absent if it does not end like that.
std::optional<GbenchName> twin_named(std::string_view listed_name);

// Whether its library takes --benchmark_min_time=100x, as versions from 1.8 do.
bool takes_iteration_flag(ArmRunner& runner);

}  // namespace assay
