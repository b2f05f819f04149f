#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/import/results_file.hpp"

namespace assay {
namespace {

constexpr double kNsPerSecond = 1e9;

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

std::vector<Process> samples_of(const json::Value& times) {
  std::vector<Process> samples;
  for (const auto& time : times.as_array()) samples.push_back({.wall_ns = seconds_in_ns(time)});
  return samples;
}

// Null stands for a signal. With --ignore-failure hyperfine times failures like anything else.
std::optional<Failure> add_exit_codes(const json::Array& codes, std::vector<Process>& samples) {
  std::optional<Failure> failure;
  for (std::size_t run = 0; run < codes.size(); ++run) {
    const bool signalled = codes[run].is_null();
    const int code =
        signalled ? 0
                  : static_cast<int>(std::clamp<std::int64_t>(codes[run].as_integer(), INT32_MIN, INT32_MAX));
    if (run < samples.size() && !signalled) samples[run].exit_code = code;
    if (failure) continue;
    if (signalled) failure = {FailureKind::signal, fmt::format("A signal ended run {}.", run + 1)};
    if (code != 0)
      failure = {FailureKind::exit_code, fmt::format("Run {} exited with code {}.", run + 1, code)};
  }
  return failure;
}

Command words_of(const std::string& line) {
  try {
    return split_shell_words(line);
  } catch (const Error&) {
    return {"sh", "-c", line};
  }
}

ImportedCase imported_command(const json::Value& result) {
  const auto name = read_member(result, "command", [](const json::Value& text) { return text.as_string(); });
  if (!name) throw Error("command is missing");
  ImportedCase imported{.name = *name, .command = words_of(*name)};
  imported.samples = read_member(result, "times", samples_of).value_or(std::vector<Process>{});
  imported.results.mean_ns = read_member(result, "mean", seconds_in_ns);
  if (imported.samples.empty() && !imported.results.mean_ns) throw Error("it has neither times nor a mean");

  const auto user_ns = read_member(result, "user", seconds_in_ns);
  const auto system_ns = read_member(result, "system", seconds_in_ns);
  if (user_ns && system_ns) imported.results.mean_cpu_ns = *user_ns + *system_ns;
  const auto add_codes = [&](const json::Value& codes) {
    return add_exit_codes(codes.as_array(), imported.samples);
  };
  imported.failure = read_member(result, "exit_codes", add_codes).value_or(std::nullopt);
  return imported;
}

}  // namespace

ResultsFile hyperfine_results_file(const json::Value& document) {
  const json::Value& results = document.at("results");
  if (!results.is_array()) throw Error("\"results\" is not a list");
  ResultsFile file{ImportedTool::hyperfine};
  for (const auto& result : results.as_array()) {
    try {
      file.cases.push_back(imported_command(result));
    } catch (const Error& error) {
      throw Error("results[{}]: {}", file.cases.size(), error.what());
    }
  }
  return file;
}

}  // namespace assay
