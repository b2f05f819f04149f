#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/sections/causal/causal_text.hpp"
#include "evidence/sections/causal/curve.hpp"

namespace assay {
namespace {

constexpr double kNotableUnseenPart = 0.15;
constexpr double kNotableUnsettledPart = 0.2;
constexpr double kWidestIntervalPoints = 20;
constexpr std::int64_t kFewestExperimentsPerPoint = 5;

double sum_over_processes(const CausalProfile& profile, auto value_of) {
  double sum = 0;
  for (const CausalProcess& process : profile.processes) sum += static_cast<double>(value_of(process));
  return sum;
}

void limit_by_visits(const CausalProfile& profile, const CausalSummary& summary, Limitations& limitations) {
  const auto is_thin = [](const CausalTarget& target) {
    return target.curve.empty() ||
           std::any_of(target.curve.begin(), target.curve.end(),
                       [](const auto& point) { return point.experiments < kFewestExperimentsPerPoint; });
  };
  const auto thin = std::count_if(summary.targets.begin(), summary.targets.end(), is_thin);
  if (thin == 0 || profile.progress.empty()) return;
  limitations.push_back(
      {"causal_few_visits",
       fmt::format("{} of \"{}\" allowed {}, too few for the curves of {} of {}.",
                   counted(profile.progress.front().visits, "visit"), profile.progress.front().name,
                   counted(summary.experiments, "experiment"), thin,
                   counted(std::ssize(summary.targets), "target")),
       "Mark progress where it is passed a hundred times a second or more, allow more --time, or name fewer "
       "targets with --causal-target."});
}

void limit_by_precision(const CausalSummary& summary, Limitations& limitations) {
  if (summary.experiments == 0) return;
  if (summary.processes < static_cast<std::int64_t>(kFewestCausalProcesses)) {
    limitations.push_back(
        {"causal_few_processes",
         fmt::format("Experiments ran in {}, so the intervals leave out how processes differ.",
                     counted(summary.processes, "process")),
         "Allow more --time, or shorten the workload."});
  }
  double widest = 0;
  for (const CurvePoint& point : summary.targets.front().curve) {
    if (point.low && point.high) widest = std::max(widest, *point.high - *point.low);
  }
  if (widest <= kWidestIntervalPoints) return;
  limitations.push_back(
      {"causal_noisy", fmt::format("An interval of the best target is {:.0f} points wide.", widest),
       "Allow more --time, use a quieter machine, or name fewer targets with --causal-target."});
}

void limit_by_settling(const CausalProfile& profile, const CausalSummary& summary, Limitations& limitations) {
  const double unsettled = sum_over_processes(profile, [](const CausalProcess& process) {
    return std::count_if(process.experiments.begin(), process.experiments.end(),
                         [](const auto& each) { return !each.baseline.settled || !each.sped_up.settled; });
  });
  if (unsettled <= kNotableUnsettledPart * static_cast<double>(summary.experiments)) return;
  limitations.push_back(
      {"causal_not_settled",
       fmt::format(
           "In {:.0f} of {}, queues between threads were still filling or draining, so a gain may not last.",
           unsettled, counted(summary.experiments, "experiment")),
       "Profile with shorter queues."});
}

void limit_by_threads(const CausalProfile& profile, Limitations& limitations) {
  // Pauses make a process look less crowded than it is.
  const auto undelayed = [&](auto member) {
    return sum_over_processes(profile,
                              [&](const auto& each) { return each.experiments.empty() ? each.*member : 0; });
  };
  const double elapsed_ns = undelayed(&CausalProcess::progress_ns);
  const double runnable = elapsed_ns > 0 ? undelayed(&CausalProcess::running_ns) / elapsed_ns : 0;
  if (runnable > kCrowdedThreadsPerCore * profile.usable_cores) {
    limitations.push_back(
        {"causal_more_threads_than_cores",
         fmt::format(
             "On average {:.1f} threads were runnable on {}. Pausing one hands its core to another, which "
             "a real speed-up would not do, so the curves may be far off.",
             runnable, counted(profile.usable_cores, "core")),
         "Run no more busy threads than there are cores."});
  }
  const double running_ns = sum_over_processes(profile, [](const auto& each) { return each.running_ns; });
  const double unseen_ns = sum_over_processes(profile, [](const auto& each) { return each.unseen_ns; });
  if (unseen_ns > kNotableUnseenPart * running_ns && running_ns > 0) {
    limitations.push_back(
        {"causal_unseen_time",
         fmt::format(
             "Samples do not account for {:.0f}% of the time outside known waits: threads were kept off "
             "their cores, or blocked where the probe cannot see{}. Curves may be too low.",
             100 * unseen_ns / running_ns, profile.engine == SamplerEngine::perf ? ", or in the kernel" : ""),
         "Use an idle machine and the timer engine, and mark such waits with ASSAY_WAIT or "
         "ASSAY_WAIT_FOR_THREAD."});
  }
}

void limit_by_reach(const CausalProfile& profile, Limitations& limitations) {
  const double missed = sum_over_processes(profile, [](const auto& each) { return each.missed_threads; });
  if (missed > 0) {
    limitations.push_back(
        {"causal_missed_threads",
         fmt::format("The probe could not sample or pause {:.0f} of the threads.", missed),
         "Run fewer threads at once, or raise the limits on open files and pending signals."});
  }
  if (sum_over_processes(profile, [](const auto& each) { return each.busy_images > 1; }) > 0) {
    limitations.push_back(
        {"causal_several_programs",
         "The work was spread over several processes, and an experiment pauses only the threads "
         "of its own.",
         "Profile the one process that makes the progress."});
  }
  if (sum_over_processes(profile, [](const auto& each) { return each.lost_records; }) > 0) {
    limitations.push_back(
        {"causal_lost_records", "The probe ran out of room, so some marks, samples or waits are missing.",
         "Use at most 64 names and 8 progress points, free some disk space, or shorten the workload."});
  }
}

void limit_by_targets(const CausalProfile& profile, Limitations& limitations) {
  if (!profile.unmatched_targets.empty()) {
    limitations.push_back(
        {"causal_target_not_found",
         "No sample or wait fell in: " + join(profile.unmatched_targets, ", ") + ".",
         "Spell a target as a profile without --causal-target shows it, and build with -g."});
  } else if (profile.targets.empty()) {
    limitations.push_back({"causal_no_targets",
                           "Too few samples and waits fell in the program's own code while it made progress.",
                           "Give each process more work between its first and its last progress."});
  }
  const auto has_source = [](const TargetFacts& target) { return target.source.has_value(); };
  if (!profile.targets.empty() && std::none_of(profile.targets.begin(), profile.targets.end(), has_source)) {
    limitations.push_back(
        {"causal_no_lines",
         "The program has no debug information, so neither lines nor inlined functions were tried.",
         "Add -g to the compiler's flags; it does not change the machine code."});
  }
}

}  // namespace

Limitations causal_limitations(const CausalProfile& profile, const CausalSummary& summary, bool has_delays) {
  Limitations limitations;
  if (has_delays) {
    limit_by_visits(profile, summary, limitations);
  } else {
    limitations.push_back(
        {"causal_no_delays", "No delay was inserted, so nothing is predicted.", "Leave out --no-delays."});
  }
  limit_by_precision(summary, limitations);
  limit_by_settling(profile, summary, limitations);
  limit_by_threads(profile, limitations);
  limit_by_reach(profile, limitations);
  limit_by_targets(profile, limitations);
  return limitations;
}

}  // namespace assay
