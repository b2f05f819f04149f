#include "evidence/record/conclusion.hpp"

#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/record/imported.hpp"
#include "evidence/sections/causal/causal_text.hpp"
#include "evidence/sections/change/change_text.hpp"

namespace assay {
namespace {

using Sentences = std::vector<std::string>;

std::string interval_text(const Estimate& value, auto format) {
  if (value.is_bounded()) {
    return *value.low == *value.high ? "exact" : format(*value.low) + " to " + format(*value.high);
  }
  if (value.low) return "at least " + format(*value.low);
  return value.high ? "at most " + format(*value.high) : "no interval";
}

void conclude_comparison(const Experiment& comparison, Sentences& sentences) {
  if (!comparison.ratio) {
    sentences.emplace_back("No pair was completed, so nothing can be said about a change.");
    return;
  }
  const std::string tolerance =
      fmt::format("the tolerance of {:g}%", comparison.max_slowdown.value_or(0) * 100);
  const char* worse = comparison.unit == Unit::nanoseconds ? "slower" : "worse";
  if (comparison.assessment == Verdict::regression) {
    sentences.push_back(
        fmt::format("The candidate is {} than the baseline by more than {}.", worse, tolerance));
  } else if (comparison.assessment == Verdict::pass) {
    sentences.push_back(
        fmt::format("The candidate is not {} than the baseline by more than {}.", worse, tolerance));
  } else {
    sentences.push_back(fmt::format("It is not shown whether the candidate stays within {}.", tolerance));
  }
  sentences.push_back(fmt::format("Its {} reads {} ({}) over {}, with {} pairing.", comparison.metric,
                                  format_ratio(comparison, comparison.ratio->estimate),
                                  format_interval(comparison), counted(comparison.pairs, "pair"),
                                  name_of(comparison.pairing)));
  if (comparison.assessment != Verdict::pass) return;
  if (comparison.change == Change::faster) sentences.emplace_back("An improvement is shown.");
  if (comparison.change == Change::slower)
    sentences.push_back(fmt::format("It is shown to be slightly {}.", worse));
}

void conclude_run(const Experiment& run, Sentences& sentences) {
  if (run.reference && run.reference->per_call) {
    const PerCall& calls = *run.reference->per_call;
    sentences.push_back(fmt::format("Unprofiled, the median call took {}, over {} in {}.",
                                    format_ns(calls.median_ns), counted(calls.n, "call"),
                                    counted(run.reference->processes, "process")));
  }
  if (!run.subject) return;
  if (run.assessment != Verdict::measured) {
    sentences.emplace_back("The cost of profiling is inconclusive.");
  } else if (run.change == Change::slower) {
    sentences.push_back(
        fmt::format("Profiling cost {} ({}).", format_change(run.ratio->estimate), format_interval(run)));
  } else {
    sentences.push_back(fmt::format("Profiling cost at most {}.", format_change(*run.ratio->high)));
  }
}

void conclude_profile(const std::vector<AttributionRow>& rows, Sentences& sentences) {
  for (const AttributionRow& row : hottest(rows, 1)) {
    const auto percent = [](double share) { return fmt::format("{:.1f}%", share); };
    sentences.push_back(fmt::format("The most samples fell in {} itself: {} ({}).",
                                    abbreviate(row.symbol, 120), percent(row.self_share_percent.estimate),
                                    interval_text(row.self_share_percent, percent)));
  }
}

std::string scope_of(const Limitations& limitations) {
  std::vector<std::string> codes;
  for (const auto& limitation : limitations) codes.push_back(limitation.code);
  return "This holds for this workload, build and machine alone" +
         (codes.empty() ? "." : ", and within these limitations: " + join(codes, ", ") + ".");
}

}  // namespace

std::string format_ratio(const Experiment& experiment, double value) {
  if (experiment.ratio->scale == Scale::ratio) return format_change(value);
  return (value >= 0 ? "+" : "") + format_value(value, experiment.unit);
}

std::string format_interval(const Experiment& experiment) {
  return interval_text(*experiment.ratio, [&](double bound) { return format_ratio(experiment, bound); });
}

std::string format_interval(const Estimate& value, Unit unit) {
  return interval_text(value, [&](double bound) { return format_value(bound, unit); });
}

std::string budget_text(const BudgetResult& budget) {
  const char* outcome = budget.assessment == Verdict::pass         ? "holds"
                        : budget.assessment == Verdict::regression ? "is exceeded"
                                                                   : "is not decided";
  std::string reading = "it was not measured";
  if (budget.value) {
    reading = fmt::format("{} ({})", format_value(budget.value->estimate, budget.unit),
                          format_interval(*budget.value, budget.unit));
  }
  return fmt::format("{} {}: {}", budget.budget, outcome, reading);
}

std::string write_purpose(const Observations& observations) {
  const std::string& name = observations.workload.name;
  if (observations.workload.is_comparison()) {
    return fmt::format("Whether the candidate does worse than the baseline on \"{}\", by more than {:g}%.",
                       name, observations.plan.max_slowdown * 100);
  }
  if (observations.plan.profile == ProfileKind::none) return fmt::format("How long \"{}\" takes.", name);
  if (observations.plan.profile == ProfileKind::heap)
    return fmt::format("How long \"{}\" takes, what it allocates, and what profiling costs.", name);
  if (observations.plan.profile == ProfileKind::causal)
    return fmt::format("How long \"{}\" takes, what would make it faster, and what profiling costs.", name);
  return fmt::format("How long \"{}\" takes, where the time goes, and what profiling costs.", name);
}

std::string write_conclusion(const Record& record) {
  if (record.failure) {
    return fmt::format("The workload failed: {} No claim about its performance is supported.",
                       record.failure->message);
  }
  Sentences sentences;
  if (record.replay) sentences.push_back(conclude_replay(*record.replay));
  if (record.imported) {
    sentences.push_back(conclude_import(record));
  } else if (record.comparison) {
    conclude_comparison(*record.comparison, sentences);
  } else if (record.paired_execution) {
    conclude_run(*record.paired_execution, sentences);
  }
  for (const auto& budget : record.budgets) sentences.push_back("The budget " + budget_text(budget) + ".");
  if (record.change_attribution) sentences.push_back(change_sentence(*record.change_attribution));
  if (record.sampled_cpu_attribution) conclude_profile(*record.sampled_cpu_attribution, sentences);
  if (record.heap) sentences.push_back(join(heap_sentences(*record.heap), " "));
  if (record.causal) sentences.push_back(join(causal_sentences(*record.causal), " "));
  sentences.push_back(scope_of(record.limitations));
  return join(sentences, " ");
}

}  // namespace assay
