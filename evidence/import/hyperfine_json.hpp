#pragma once

// Reads the file that hyperfine 1 or 2 writes for --export-json.

#include <map>
#include <optional>

#include "evidence/base/json/value.hpp"

namespace assay {

// What one run took, besides wall time.
struct HyperfineUsage {
  std::optional<std::int64_t> user_ns;
  std::optional<std::int64_t> system_ns;
  std::optional<std::int64_t> peak_rss_bytes;
  std::map<std::string, double> counters;  // by hyperfine's names, such as cpu_cycles
};

struct HyperfineCommand {
  std::string name;  // two commands may share one
  std::string line;  // hyperfine 1 writes the name here too
  std::map<std::string, std::string> parameters;
  std::optional<double> mean_ns;  // present if there are no times
  std::optional<double> mean_cpu_ns;
  std::vector<std::int64_t> times_ns;
  std::vector<std::optional<int>> exit_codes;  // absent for a signal; old versions give none
  std::vector<HyperfineUsage> usage;           // one for each time; empty before hyperfine 2
};

struct HyperfineResults {
  std::optional<std::string> version;
  std::optional<std::string> date;
  std::vector<HyperfineCommand> commands;
};

// Throws Error with the place of the field that makes no sense.
HyperfineResults hyperfine_results_of(const json::Value& document);

}  // namespace assay
