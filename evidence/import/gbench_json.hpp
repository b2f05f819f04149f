#pragma once

// Reads the file that Google Benchmark writes for --benchmark_out, in any version up to 1.9.

#include <map>
#include <optional>

#include "evidence/base/json/value.hpp"

namespace assay {

struct GbenchContext {
  std::optional<std::string> date;  // as written: local time, with its offset in recent versions
  std::optional<std::string> executable;
  std::optional<std::string> host_name;  // must never be stored
  std::optional<int> cpus;
  std::optional<double> mhz_per_cpu;
  std::optional<bool> cpu_scaling_enabled;
  std::optional<double> load_average;  // over the last minute
  std::optional<std::string> library_version;
  std::optional<std::string> library_build_type;  // of the library; it says nothing about the benchmarks
  std::optional<bool> aslr_enabled;
};

// One repetition.
struct GbenchRun {
  std::int64_t iterations = 0;  // summed over threads
  double real_ns = 0;           // per iteration; the manual time, if the benchmark sets one
  double cpu_ns = 0;
  std::map<std::string, double> counters;  // finite ones only
};

struct GbenchCase {
  std::string name;                  // two cases may share one
  std::optional<std::string> error;  // the message, if any repetition failed
  bool skipped = false;
  std::optional<std::string> label;
  int threads = 1;
  std::vector<GbenchRun> runs;    // the samples: empty if only aggregates were reported
  std::optional<GbenchRun> mean;  // not a sample; its `iterations` is the number of repetitions
};

struct GbenchResults {
  GbenchContext context;
  std::vector<GbenchCase> cases;  // in order of first appearance; complexity fits are not cases
};

// Throws Error with the position of bad syntax, or with the row and field that make no sense.
GbenchResults read_gbench_results(std::string_view text);

// The same for a document from json::parse_lenient.
GbenchResults gbench_results_of(const json::Value& document);

}  // namespace assay
