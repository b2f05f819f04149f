#pragma once

// Another tool's results, in Assay's terms.

#include "evidence/base/json/value.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

inline constexpr std::int64_t kMaxResultsFileBytes = std::int64_t{256} << 20;

struct ImportedCase {
  std::string name;  // unique in its file
  Command command;
  ImportedResults results;
  std::vector<Process> samples;  // one for each repetition, or a pool; never made from an aggregate
  std::optional<Failure> failure;
  bool skipped = false;
  std::optional<TimelineLog> timeline;  // of a marks file
};

struct ResultsFile {
  ImportedTool tool = ImportedTool::gbench;
  std::optional<std::string> host_name;  // only to tell machines apart; never stored
  std::vector<ImportedCase> cases;       // not empty
};

// Tells the tool from the content, which is UTF-8, or UTF-16 with a byte order mark. Throws Error, starting
// with `name`, that gives the position of bad syntax or the field that makes no sense. However long a
// series is, each of its samples keeps its value of `metric`.
ResultsFile read_results_file(const std::string& name, std::string_view bytes,
                              const Metric& metric = wall_time_metric());

// One for each tool, in <tool>_results.cpp.
ResultsFile gbench_results_file(const json::Value& document);
ResultsFile hyperfine_results_file(const json::Value& document, const Metric& metric);
ResultsFile catch2_results_file(std::string_view text);

// Rounds to whole nanoseconds. Throws Error if it is negative or absurdly long.
std::int64_t whole_nanoseconds(double nanoseconds);

}  // namespace assay
