#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/import/results_file.hpp"

namespace assay {
namespace {

constexpr double kNsPerSecond = 1e9;
// In one file. A run takes some 3 KB of memory as an entry of its own, and 8 bytes in a pool.
constexpr std::size_t kMostSeparateRuns = 10'000;

// What `read` makes of a member; absent if there is none. An error names the member.
template <class Read>
auto read_member(const json::Value& result, std::string_view key, Read read)
    -> std::optional<decltype(read(result))> {
  const json::Value* member = result.find(key);
  if (member == nullptr || member->is_null()) return std::nullopt;
  try {
    return read(*member);
  } catch (const Error& error) {
    throw Error("{}: {}", key, error.what());
  }
}

std::int64_t seconds_in_ns(const json::Value& seconds) {
  return whole_nanoseconds(seconds.as_number() * kNsPerSecond);
}

struct HyperfineRun {
  std::int64_t wall_ns = 0;
  std::optional<int> exit_code;
};

std::vector<HyperfineRun> runs_of(const json::Value& times) {
  std::vector<HyperfineRun> runs;
  for (const auto& time : times.as_array()) runs.push_back({seconds_in_ns(time)});
  return runs;
}

// Null stands for a signal. With --ignore-failure hyperfine times failures like anything else.
std::optional<Failure> add_exit_codes(const json::Array& codes, std::vector<HyperfineRun>& runs) {
  std::optional<Failure> failure;
  for (std::size_t run = 0; run < codes.size(); ++run) {
    const bool signalled = codes[run].is_null();
    const int code =
        signalled ? 0
                  : static_cast<int>(std::clamp<std::int64_t>(codes[run].as_integer(), INT32_MIN, INT32_MAX));
    if (run < runs.size() && !signalled) runs[run].exit_code = code;
    if (failure) continue;
    if (signalled) failure = {FailureKind::signal, fmt::format("A signal ended run {}.", run + 1)};
    if (code != 0)
      failure = {FailureKind::exit_code, fmt::format("Run {} exited with code {}.", run + 1, code)};
  }
  return failure;
}

Process process_of(const HyperfineRun& run) { return {.wall_ns = run.wall_ns, .exit_code = run.exit_code}; }

std::vector<Process> separate_samples(const std::vector<HyperfineRun>& runs) {
  std::vector<Process> samples(runs.size());
  std::transform(runs.begin(), runs.end(), samples.begin(), process_of);
  return samples;
}

// The runs that succeeded, as the calls of one entry, which calls.bin stores. A failed run's time is never
// used, but a record gives the exit code of the last.
std::vector<Process> pooled_samples(const std::vector<HyperfineRun>& runs) {
  Process pool{.batch_size = 1};
  for (const HyperfineRun& run : runs) {
    if (run.exit_code.value_or(0) != 0) continue;
    if (__builtin_add_overflow(pool.wall_ns, run.wall_ns, &pool.wall_ns)) {
      throw Error("times: their sum is not a possible time");
    }
    pool.batches_ns.push_back(run.wall_ns);
    pool.exit_code = run.exit_code;
  }
  std::vector<Process> samples;
  if (!pool.batches_ns.empty()) samples.push_back(std::move(pool));
  if (!runs.empty() && runs.back().exit_code.value_or(0) != 0) samples.push_back(process_of(runs.back()));
  return samples;
}

std::size_t count_runs(const json::Array& results) {
  std::size_t count = 0;
  for (const auto& result : results) {
    const json::Value* times = result.find("times");
    if (times != nullptr && times->is_array()) count += times->as_array().size();
  }
  return count;
}

Command words_of(const std::string& line) {
  try {
    return split_shell_words(line);
  } catch (const Error&) {
    return {"sh", "-c", line};
  }
}

ImportedCase imported_command(const json::Value& result, bool pooled) {
  const auto name = read_member(result, "command", [](const json::Value& text) { return text.as_string(); });
  if (!name) throw Error("command is missing");
  ImportedCase imported{.name = *name, .command = words_of(*name)};
  auto runs = read_member(result, "times", runs_of).value_or(std::vector<HyperfineRun>{});
  imported.results.mean_ns = read_member(result, "mean", seconds_in_ns);
  if (runs.empty() && !imported.results.mean_ns) throw Error("it has neither times nor a mean");

  const auto user_ns = read_member(result, "user", seconds_in_ns);
  const auto system_ns = read_member(result, "system", seconds_in_ns);
  if (user_ns && system_ns) imported.results.mean_cpu_ns = *user_ns + *system_ns;
  const auto add_codes = [&](const json::Value& codes) { return add_exit_codes(codes.as_array(), runs); };
  imported.failure = read_member(result, "exit_codes", add_codes).value_or(std::nullopt);
  imported.samples = pooled ? pooled_samples(runs) : separate_samples(runs);
  return imported;
}

}  // namespace

ResultsFile hyperfine_results_file(const json::Value& document) {
  const json::Value& results = document.at("results");
  if (!results.is_array()) throw Error("\"results\" is not a list");
  ResultsFile file{ImportedTool::hyperfine};
  const bool pooled = count_runs(results.as_array()) > kMostSeparateRuns;
  for (const auto& result : results.as_array()) {
    try {
      file.cases.push_back(imported_command(result, pooled));
    } catch (const Error& error) {
      throw Error("results[{}]: {}", file.cases.size(), error.what());
    }
  }
  return file;
}

}  // namespace assay
