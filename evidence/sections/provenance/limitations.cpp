#include "evidence/sections/provenance/limitations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/sections/provenance/differences.hpp"
#include "evidence/sections/provenance/flags.hpp"

namespace assay {
namespace {

using ProvenanceFinding = std::optional<Limitation>;

constexpr double kBusyMeanPercent = 15;
constexpr double kBusyPeakPercent = 50;
constexpr double kStealPercent = 2;
constexpr std::size_t kMostListed = 4;

std::string short_list(std::vector<std::string> items, std::string_view separator = ", ") {
  if (items.size() > kMostListed) {
    const std::size_t more = items.size() - kMostListed;
    items.resize(kMostListed);
    items.push_back(fmt::format("and {} more", more));
  }
  return join(items, separator);
}

// "The program", "The baseline", "The candidate" or "Each arm"; absent if `holds` for no build.
template <class Test>
std::optional<std::string> builds_where(const Observations& observations, Test holds) {
  const bool candidate = observations.main().build && holds(*observations.main().build);
  const bool baseline = observations.baseline().build && holds(*observations.baseline().build);
  if (baseline) return candidate ? "Each arm" : "The baseline";
  if (candidate) return observations.baseline().build ? "The candidate" : "The program";
  return std::nullopt;
}

ProvenanceFinding busy_host(const Observations& observations) {
  if (!observations.host || !observations.host->other_load_percent) return std::nullopt;
  const LoadRange& load = *observations.host->other_load_percent;
  if (load.mean < kBusyMeanPercent && load.max < kBusyPeakPercent) return std::nullopt;
  return Limitation{
      "busy_host",
      fmt::format("Other work used {:.0f}% of the usable cores on average, and {:.0f}% at its peak. "
                  "Absolute times may be too long, and intervals are wider.",
                  load.mean, load.max),
      "Measure when the machine is idle."};
}

ProvenanceFinding stolen_time(const Observations& observations) {
  if (!observations.host || !observations.host->steal_percent) return std::nullopt;
  const LoadRange& steal = *observations.host->steal_percent;
  if (steal.mean < kStealPercent) return std::nullopt;
  return Limitation{
      "stolen_time",
      fmt::format("The hypervisor gave {:.1f}% of the cores' time to other machines. Absolute times "
                  "may be too long.",
                  steal.mean),
      "Measure on dedicated cores."};
}

ProvenanceFinding cpu_quota(const Observations& observations) {
  if (!observations.host || !observations.host->quota_cores) return std::nullopt;
  const HostFacts& host = *observations.host;
  const bool throttled = host.throttled_ms.value_or(0) > 0;
  if (!throttled && *host.quota_cores >= host.usable_cores) return std::nullopt;
  const std::string effect =
      throttled ? fmt::format("held it back for {:.0f} ms, which wall times include", *host.throttled_ms)
                : "caps what parallel work can gain";
  return Limitation{"cpu_quota",
                    fmt::format("A quota of {:g} of the {} applied to this run, and {}.", *host.quota_cores,
                                counted(host.usable_cores, "usable core"), effect),
                    "Raise the container's CPU limit, or give it whole cores with a cpuset."};
}

ProvenanceFinding frequency_scaling(const Observations& observations) {
  if (!observations.host || observations.host->governor.value_or("performance") == "performance") {
    return std::nullopt;
  }
  return Limitation{
      "frequency_scaling",
      fmt::format("The {} governor changes the CPU's clock with its load, so absolute times may "
                  "not repeat.",
                  *observations.host->governor),
      "Run `cpupower frequency-set --governor performance` before measuring."};
}

std::set<std::string> unoptimised_targets(const BuildFacts& build) {
  std::set<std::string> targets;
  for (const auto& line : build.lines) {
    if ((line.step == "C" || line.step == "CXX") && !optimises(line)) {
      targets.insert(line.targets.begin(), line.targets.end());
    }
  }
  return targets;
}

bool is_unoptimised(const BuildFacts& build) {
  if (build.flags_from == FlagSource::cmake) return !unoptimised_targets(build).empty();
  if (build.flags) return !optimises({.flags = *build.flags});
  return build.configuration == "Debug" || build.configuration == "";
}

ProvenanceFinding unoptimised_build(const Observations& observations) {
  const auto subject = builds_where(observations, is_unoptimised);
  if (!subject) return std::nullopt;
  std::set<std::string> targets;
  for (const auto* build : {&observations.main().build, &observations.baseline().build}) {
    if (*build) targets.merge(unoptimised_targets(**build));
  }
  const std::string where = targets.empty() ? "" : " (" + short_list({targets.begin(), targets.end()}) + ")";
  return Limitation{
      "unoptimised_build",
      fmt::format("{} has code that was compiled without optimisation{}. Its times and hotspots "
                  "say little about an optimised build.",
                  *subject, where),
      "Configure with -DCMAKE_BUILD_TYPE=Release, or compile with -O2."};
}

ProvenanceFinding sanitised_build(const Observations& observations) {
  std::set<std::string> tools;
  const auto subject = builds_where(observations, [&](const BuildFacts& build) {
    tools.insert(build.instrumentation.begin(), build.instrumentation.end());
    return !build.instrumentation.empty();
  });
  if (!subject) return std::nullopt;
  return Limitation{"sanitised_build",
                    fmt::format("{} is instrumented ({}), which slows some code far more than other code.",
                                *subject, join({tools.begin(), tools.end()}, ", ")),
                    "Measure a build without -fsanitize and coverage flags."};
}

ProvenanceFinding dirty_tree(const Observations& observations) {
  const bool candidate = observations.identity.dirty.value_or(false);
  if (!candidate && !observations.identity.baseline_dirty.value_or(false)) return std::nullopt;
  return Limitation{
      "dirty_tree",
      fmt::format("The {} had uncommitted changes, so its commit alone does not rebuild what was "
                  "measured.",
                  candidate ? "source" : "baseline's source"),
      "Commit the changes and measure again."};
}

ProvenanceFinding baseline_source_unknown(const Observations& observations) {
  if (observations.identity.baseline_up_to_date.value_or(true)) return std::nullopt;
  return Limitation{
      "baseline_source_unknown",
      "The baseline is an earlier build of the candidate's own source folder. It was measured as "
      "it was found, and the source that it was built from is not known.",
      "Name the baseline by its revision, or give it a source folder of its own."};
}

ProvenanceFinding profiled_binary_differs(const Observations& observations) {
  if (observations.workload.is_comparison() || !observations.arms.subject.build || !observations.main().build)
    return std::nullopt;
  const BuildFacts& timed = *observations.main().build;
  const BuildFacts& profiled = *observations.arms.subject.build;
  if (timed.code_sha256.value_or(timed.executable_sha256) ==
      profiled.code_sha256.value_or(profiled.executable_sha256)) {
    return std::nullopt;
  }
  return Limitation{"profiled_binary_differs",
                    "The profiled program is not the timed one. Its hotspots may differ, and the overhead "
                    "includes the difference between the two programs.",
                    "Time and profile the same program."};
}

ProvenanceFinding builds_differ(const Observations& observations) {
  std::vector<std::string> differences;
  for (const auto& difference : build_differences(observations)) {
    differences.push_back(abbreviate(describe_difference(difference), 200));
  }
  if (differences.empty()) return std::nullopt;
  return Limitation{
      "builds_differ",
      fmt::format("The arms were not built alike, so a change need not come from the source: {}.",
                  short_list(differences, "; ")),
      "Unless that is the change under test, configure both builds with the same options."};
}

ProvenanceFinding flags_not_compared(const Observations& observations) {
  if (!observations.main().build || !observations.baseline().build || arms_are_identical(observations)) {
    return std::nullopt;
  }
  const BuildFacts& candidate = *observations.main().build;
  const BuildFacts& baseline = *observations.baseline().build;
  const bool comparable = candidate.flags_from && candidate.flags_from == baseline.flags_from;
  const bool compiled = candidate.code_sha256 && baseline.code_sha256;
  if (comparable || !compiled || candidate.executable_sha256 == baseline.executable_sha256)
    return std::nullopt;
  return Limitation{"flags_not_compared",
                    "The compile flags of the two programs are not both known, so a change may come from how "
                    "they were built.",
                    "Compare CMake targets with --against, or compile both with -g -grecord-gcc-switches."};
}

ProvenanceFinding identical_arms(const Observations& observations) {
  if (!arms_are_identical(observations)) return std::nullopt;
  return Limitation{
      "identical_arms",
      "Both arms have the same code, linked libraries, declared inputs and arguments, so this "
      "build does not exercise the change.",
      "If a change was expected, check that its code is compiled in and that the baseline is the "
      "right one."};
}

ProvenanceFinding different_inputs(const Observations& observations) {
  if (!inputs_differ(observations.workload)) return std::nullopt;
  return Limitation{
      "inputs_differ", "The arms read different input files, so they did not do the same work.",
      "Declare the inputs as HARNESS files too (--harness), so that both arms get the candidate's."};
}

ProvenanceFinding harness_changes(const Observations& observations) {
  if (!observations.identity.harness) return std::nullopt;
  std::vector<std::string> overlaid;
  std::vector<std::string> unequal;
  for (const auto& file : observations.identity.harness->files) {
    if (file.baseline_sha256_before != file.baseline_sha256_after) overlaid.push_back(file.path);
    if (file.baseline_sha256_after != file.sha256) unequal.push_back(file.path);
  }
  if (observations.identity.harness->differs_between_arms.value_or(false)) {
    return Limitation{
        "harness_differs",
        fmt::format("The arms were built with different harness files ({}), so they may not have "
                    "done the same work.",
                    short_list(unequal)),
        "Name the baseline by its revision, so that Assay can lay the harness over it."};
  }
  if (overlaid.empty()) return std::nullopt;
  return Limitation{
      "harness_overlaid",
      fmt::format("The baseline was built with the candidate's harness ({}), so a change within "
                  "those files is not measured.",
                  short_list(overlaid)),
      "Keep the code under test out of the harness files."};
}

}  // namespace

void add_provenance_limitations(const Observations& observations, Limitations& limitations) {
  for (const auto rule :
       {identical_arms, builds_differ, flags_not_compared, different_inputs, harness_changes,
        unoptimised_build, sanitised_build, profiled_binary_differs, dirty_tree, baseline_source_unknown,
        busy_host, stolen_time, cpu_quota, frequency_scaling}) {
    if (auto limitation = rule(observations)) limitations.push_back(std::move(*limitation));
  }
}

}  // namespace assay
