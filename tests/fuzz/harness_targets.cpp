#include <assay/timeline/sample.hpp>
#include <fstream>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/temporary_folder.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/record/trailer.hpp"
#include "harness/profilers/causal/causal_sites.hpp"
#include "harness/profilers/causal/causal_waits.hpp"
#include "harness/profilers/cpu/cpu_samples.hpp"
#include "harness/profilers/heap/heap_trace.hpp"
#include "harness/profilers/timeline/timeline_journal.hpp"
#include "harness/project/model/cmake_cache.hpp"
#include "tests/fuzz/targets.hpp"

namespace assay {
namespace {

// Made current, so that a path without a slash names nothing outside it.
const fs::path& scratch_folder() {
  static const TemporaryFolder folder(fs::current_path());
  fs::current_path(folder.path());
  return folder.path();
}

// Truncating a file makes some file systems write it to disk first.
fs::path scratch_file(const char* name, std::string_view content) {
  fs::path path = scratch_folder() / name;
  fs::remove(path);
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

void parse_sample_or_throw(std::string_view input) {
  try {
    const std::string text = to_string(timeline::parse_sample(input));
    require(to_string(timeline::parse_sample(text)) == text);
  } catch (const timeline::Error& error) {
    throw Error("{}", error.what());
  }
}

void read_as_cpu_trace(const fs::path& folder) {
  CpuSamples samples({});
  samples.add_process(folder, {.wall_ns = 1'000'000, .user_ns = 900'000, .system_ns = 1000});
  samples.profile();
}

void read_as_heap_trace(const fs::path& folder) {
  StackNamer namer;
  HeapProfile sum;
  DirectAllocationFinder finder;
  add_heap_repetition(sum, read_heap_traces(folder, namer, finder));
  renumber_heap_stacks(sum, namer.name_stacks(sum));
}

void read_as_causal_trace(const fs::path& folder) {
  CausalTraces traces{.sample_period_ns = 4'000'000};
  traces.add_process(folder, 2, false);
  const CausalNames names(traces);
  std::vector<ChosenTarget> targets;
  update_targets(traces, names, {}, targets);
  make_site_tables(traces, names, targets);
  name_waits(traces, names);
}

}  // namespace

void fuzz_words(std::string_view input) {
  attempt([&] { parse_duration(input); });
  attempt([&] { parse_bytes(input); });
  attempt([&] { parse_percent(input); });
  attempt([&] { parse_metric(input); });
  attempt([&] { parse_budget(std::string(input), Metric{}); });
  attempt([&] {
    const Acceptance read = parse_acceptance(input);
    require(parse_acceptance(acceptance_text(read)).pattern == read.pattern);
  });
  attempt([&] { parse_sample_or_throw(input); });
  require(valid_utf8(printable(input)) == printable(input));
  const auto words = split_shell_words(input);
  require(split_shell_words(quote_shell_words(words)) == words);
}

void fuzz_journal(std::string_view input) {
  constexpr std::string_view kMark = "==> zones\n";
  const std::string_view journal = input.substr(0, input.find(kMark));
  scratch_file("input.journal.zones", input.substr(std::min(journal.size() + kMark.size(), input.size())));
  RepetitionTimeline repetition({}, true);
  // What was read before an error is kept.
  attempt([&] { read_timeline_journal(scratch_file("input.journal", journal), 1, repetition); });
  TimelinePool pool;
  pool.add(repetition);
  pool.log();
}

void fuzz_trace(std::string_view input) {
  // The reader opens the modules that a trace names.
  const fs::path folder = scratch_file("input.trace", replace_all(input, "/", "_")).parent_path();
  attempt([&] { read_as_cpu_trace(folder); });
  attempt([&] { read_as_causal_trace(folder); });
  read_as_heap_trace(folder);
}

void fuzz_cmake_cache(std::string_view input) {
  const CMakeCache cache = parse_cmake_cache(input);
  for (const auto& entry : cache.entries) cache.is_on(entry.first);
}

}  // namespace assay
