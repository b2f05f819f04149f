#include "harness/project/arms/cmake_build.hpp"

#include <unistd.h>

#include <algorithm>

#include <cstdio>

#include "evidence/base/paths.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/clock.hpp"
#include "harness/os/host.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/progress_line.hpp"
#include "harness/project/model/git.hpp"

namespace assay {
namespace {

constexpr std::size_t kQuotedLines = 20;

bool is_error_line(const std::string& line) {
  return contains(line, "error:") || contains(line, "CMake Error") || contains(line, "undefined reference");
}

// From just before the first error, since the last lines of a parallel build are often about something else.
std::string telling_lines(const ToolResult& result) {
  auto lines = split_lines(result.out + result.err);
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  const auto first_error = std::ranges::find_if(lines, is_error_line);
  const std::size_t last_page = lines.size() - std::min(lines.size(), kQuotedLines);
  const std::size_t error = first_error - lines.begin();
  const std::size_t start = first_error == lines.end() ? last_page : error - std::min<std::size_t>(error, 1);
  std::string text;
  for (std::size_t i = start; i < std::min(lines.size(), start + kQuotedLines); ++i) {
    text += "\n  " + abbreviate(printable(lines[i]), 300);
  }
  return text;
}

// Passes on how far Ninja or Make has got: all the time on a terminal, and now and then in a log.
class BuildProgress {
 public:
  explicit BuildProgress(std::string what) : what_(std::move(what)) {}

  void operator()(std::string_view output) {
    constexpr std::chrono::seconds kBetweenLines{30};
    const auto start = output.rfind("\n[");
    const auto end = output.find(']', start);
    if (end == std::string_view::npos) return;
    const std::string text = fmt::format("{}: {}", what_, trim(output.substr(start + 2, end - start - 2)));
    if (line_.is_due()) line_.show(text);
    if (terminal_width(STDERR_FILENO) > 0 || Clock::now() - said_at_ < kBetweenLines) return;
    said_at_ = Clock::now();
    announce(text);
  }

 private:
  std::string what_;
  ProgressLine line_;
  Clock::time_point said_at_ = Clock::now();
};

void require_targets(const BuildModel& model, const std::vector<std::string>& targets,
                     const fs::path& folder) {
  const auto names = model.target_names();
  for (const auto& target : targets) {
    if (std::find(names.begin(), names.end(), target) != names.end()) continue;
    throw Error("the build in {} has no target named '{}'.{}", folder.string(), printable(target),
                did_you_mean(target, names));
  }
}

}  // namespace

std::optional<std::string> first_error_in(std::string_view message) {
  for (const std::string& line : split_lines(message)) {
    if (is_error_line(line)) return std::string(trim(line.substr(line.rfind('/', line.find("rror")) + 1)));
  }
  return std::nullopt;
}

CMakeCache require_build_folder(const fs::path& folder) {
  auto cache = read_cmake_cache(folder);
  if (!cache) {
    throw Error(
        "{0} is not a CMake build folder. Configure one first: cmake -B {0} -DCMAKE_BUILD_TYPE=Release",
        folder.string());
  }
  if (resolved(cache->build_folder()) != resolved(folder)) {
    throw Error(
        "{} was copied or moved from {}, and its programs and build rules still point there. Configure a new "
        "build folder, or name the baseline by its revision.",
        folder.string(), cache->build_folder().string());
  }
  return std::move(*cache);
}

std::string choose_configuration(const CMakeCache& cache, const std::string& asked) {
  if (!cache.is_multi_config()) return cache.value("CMAKE_BUILD_TYPE");
  if (!asked.empty()) return asked;
  const auto types = split(cache.value("CMAKE_CONFIGURATION_TYPES"), ';');
  return std::find(types.begin(), types.end(), "Release") != types.end() ? "Release" : types.front();
}

BuildModel require_build_model(const CMakeCache& cache, const std::string& configuration) {
  request_build_model(cache.build_folder());
  answer_build_model_request(cache.build_folder());
  auto model = BuildModel::read(cache.build_folder(), configuration);
  if (!model) {
    throw Error("the build in {} has no configuration '{}'; it has {}", cache.build_folder().string(),
                configuration, replace_all(cache.value("CMAKE_CONFIGURATION_TYPES"), ";", ", "));
  }
  return std::move(*model);
}

void run_cmake(const std::vector<std::string>& command, const std::string& what) {
  ToolResult result;
  BuildProgress progress(what);
  if (interrupt_signal() == 0) {
    result = run_tool(command, {.environment = without_repository_variables(current_environment()),
                                .watch = std::ref(progress)});
  }
  if (interrupt_signal() != 0) throw Error("interrupted while trying to {}", what);
  if (!result.ok()) throw BuildFailure("cannot {}:{}", what, telling_lines(result));
}

std::vector<std::string> parallel_options() {
  if (environment_variable("CMAKE_BUILD_PARALLEL_LEVEL")) return {};
  return {"--parallel", std::to_string(usable_cores())};
}

void build_targets(const CMakeCache& cache, const std::string& configuration,
                   const std::vector<std::string>& targets, const std::string& whose) {
  if (targets.empty()) return;
  std::vector<std::string> command{cache.cmake_program(), "--build", cache.build_folder()};
  if (cache.is_multi_config()) command.insert(command.end(), {"--config", configuration});
  std::ranges::move(parallel_options(), std::back_inserter(command));
  command.emplace_back("--target");
  command.insert(command.end(), targets.begin(), targets.end());
  run_cmake(command, "build " + whose);
}

BuildModel model_with_targets(const fs::path& build_folder, const std::string& configuration,
                              const std::vector<std::string>& targets) {
  const CMakeCache cache = require_build_folder(build_folder);
  const std::string chosen = choose_configuration(cache, configuration);
  const BuildModel known = require_build_model(cache, chosen);
  if (!std::all_of(targets.begin(), targets.end(), [&](const auto& name) { return known.target(name); })) {
    // The target may be newer than the last configure.
    run_cmake({cache.cmake_program(), "-S", cache.source_folder(), "-B", cache.build_folder()},
              "configure " + build_folder.string());
    require_targets(require_build_model(cache, chosen), targets, build_folder);
  }
  return require_build_model(cache, chosen);
}

BuildModel bring_up_to_date(const fs::path& build_folder, const std::string& configuration,
                            const std::vector<std::string>& targets) {
  const CMakeCache cache = require_build_folder(build_folder);
  const std::string chosen = choose_configuration(cache, configuration);
  model_with_targets(build_folder, chosen, targets);
  build_targets(cache, chosen, targets, build_folder.string());
  return require_build_model(cache, chosen);
}

void announce(const std::string& step) { std::fprintf(stderr, "assay: %s\n", printable(step).c_str()); }

}  // namespace assay
