#include "evidence/report/case_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/metric.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/own_frames.hpp"
#include "evidence/report/wording.hpp"

namespace assay {
namespace {

PrintedNumber precise_value(double value, Unit unit) {
  if (unit == Unit::nanoseconds) return precise_ns(value);
  return unit == Unit::bytes ? precise_bytes(value) : precise_count(value);
}

// An import without samples has only the mean that its tool reported.
std::optional<double> own_value(const Experiment& comparison, const std::optional<ArmSummary>& arm,
                                const ImportedResults* imported) {
  if (arm && arm->metric_median) return arm->metric_median;
  if (!comparison.is_of_wall_time()) return std::nullopt;
  if (arm && arm->per_call) return arm->per_call->median_ns;
  return imported != nullptr ? imported->mean_ns : std::nullopt;
}

std::string basis_of_values(const Record& record, std::string_view measured, std::string_view derived) {
  if (record.imported)
    return fmt::format("The {} is as imported; the {} follows from the change.", measured, derived);
  return fmt::format("The {} is the median of solo runs; the {} follows from the paired change.", measured,
                     derived);
}

struct ComparedValues {
  std::optional<PrintedNumber> baseline;
  std::optional<PrintedNumber> candidate;
  std::string basis;
};

ComparedValues compared_values(const Record& record) {
  const Experiment& comparison = *record.comparison;
  const auto& imported = record.imported;
  const auto printed = [&](std::optional<double> value) {
    return value ? std::optional(precise_value(*value, comparison.unit)) : std::nullopt;
  };
  const auto before = printed(own_value(comparison, comparison.reference,
                                        imported && imported->baseline ? &*imported->baseline : nullptr));
  const auto after = printed(own_value(comparison, comparison.subject, imported ? &imported->main : nullptr));
  if (!comparison.ratio) return {before, after, ""};
  // From the figure as it is printed, so that rounding cannot set the three apart.
  const double change = comparison.ratio->estimate;
  const bool is_ratio = comparison.ratio->scale == Scale::ratio;
  if (before) {
    return {before, printed(is_ratio ? before->value * change : before->value + change),
            basis_of_values(record, "baseline", "candidate")};
  }
  if (!after || (is_ratio && change <= 0)) return {std::nullopt, after, ""};
  return {printed(is_ratio ? after->value / change : after->value - change), after,
          basis_of_values(record, "candidate", "baseline")};
}

void add_compared_values(const Record& record, CaseView& view) {
  const ComparedValues values = compared_values(record);
  if (values.baseline) view.baseline = values.baseline->text;
  if (values.candidate) view.value = values.candidate->text;
  view.basis = values.basis;
  if (!record.comparison->is_of_wall_time()) view.metric = record.comparison->metric;
}

std::string median_call(const Record& record) {
  if (const auto& arm = record.main_arm(); arm && arm->per_call) return format_ns(arm->per_call->median_ns);
  const auto mean = record.imported ? record.imported->main.mean_ns : std::nullopt;
  return mean ? format_ns(*mean) + " (mean)" : "";
}

void add_change(const Record& record, CaseView& view) {
  const Experiment& experiment = *record.experiment();
  if (!experiment.ratio) return;
  if (!record.comparison && !experiment.ratio->is_bounded()) {
    view.change = "unknown";
    return;
  }
  view.change = format_ratio(experiment, experiment.ratio->estimate);
  view.interval = format_interval(experiment);
}

std::string profile_of(const Record& record) {
  if (record.causal) return "causal profile";
  if (record.heap) return "heap profile";
  return record.profiler ? "CPU profile" : "no profile";
}

bool has_culprit(const Record& record) {
  const auto change = view_change(record, 1, MovesShown::that_stand_out);
  return change && change->has_culprit;
}

bool bears_on_verdict(const LimitationTraits& traits, const Record& record) {
  if (traits.forbids_pass) return true;
  if (traits.is_routine || record.failure) return false;
  if (record.imported) return true;  // nothing was paired
  const bool is_undecided = record.verdict == Verdict::inconclusive;
  const bool is_slower = record.comparison && record.comparison->assessment == Verdict::regression;
  switch (traits.bears_on) {
    case Bearing::verdict:
      return true;
    case Bearing::indecision:
      return record.comparison && is_undecided;
    case Bearing::change:
      return record.comparison && (record.verdict != Verdict::pass || gain_of(record));
    case Bearing::absolute_times:
      return !record.comparison || !record.budgets.empty() || (is_undecided && traits.shares_cores);
    case Bearing::cpu_profile:  // in a comparison, it says why a slowdown is not explained
      return !record.comparison || (is_slower && !has_culprit(record));
  }
  return true;
}

// No other remedy helps while a pass is forbidden.
std::pair<bool, Bearing> rank_of(const Limitation& limitation) {
  const LimitationTraits traits = traits_of(limitation.code);
  return {!traits.forbids_pass, traits.bears_on};
}

void sort_limitations(const Record& record, CaseView& view) {
  for (Limitation& each : shown_limitations(record))
    (bears_on_verdict(traits_of(each.code), record) ? view.bearing : view.other_limitations)
        .push_back(std::move(each));
  std::ranges::stable_sort(view.bearing, {}, rank_of);
}

}  // namespace

CaseView view_of(const Record& record) {
  CaseView view{.name = record.workload.name,
                .profile = profile_of(record),
                .verdict = record.verdict,
                .gain = gain_of(record),
                .worsening = suite_case_of(record, "").worsening,
                .compares = record.workload.is_comparison()};
  sort_limitations(record, view);
  if (record.experiment() == nullptr || record.verdict == Verdict::failed) return view;
  if (record.comparison) {
    add_compared_values(record, view);
  } else {
    view.value = median_call(record);
  }
  add_change(record, view);
  if (record.sampled_cpu_attribution) {
    for (const auto& row : shown_hotspots(*record.sampled_cpu_attribution, 1))
      view.hottest_function = row.symbol;
  }
  return view;
}

CaseView view_of(const Evidence& evidence) {
  CaseView view = view_of(evidence.record);
  if (const auto note = corrected_faults_limitation(evidence))
    view.bearing.insert(view.bearing.begin(), *note);
  return view;
}

void qualify_namesakes(std::vector<CaseView>& views) {
  std::map<std::string_view, std::map<std::string_view, std::vector<CaseView*>>> by_name;
  for (CaseView& view : views) by_name[view.name][view.profile].push_back(&view);
  for (const auto& [name, by_profile] : by_name) {
    for (const auto& [profile, alike] : by_profile) {
      for (std::size_t i = 0; i < alike.size(); ++i) {
        std::vector<std::string> parts;
        if (by_profile.size() > 1) parts.emplace_back(profile);
        if (alike.size() > 1) parts.push_back(fmt::format("record {}", i + 1));
        alike[i]->qualifier = join(parts, ", ");
      }
    }
  }
}

std::vector<std::string> short_titles(const std::vector<CaseView>& views, std::size_t width) {
  constexpr std::size_t kNarrowestName = 12;
  std::vector<std::string> names;
  std::size_t widest_qualifier = 0;
  for (const CaseView& view : views) {
    names.push_back(view.name);
    widest_qualifier = std::max(widest_qualifier, view.title("").size());
  }
  names = short_names(names, std::max(width, kNarrowestName + widest_qualifier) - widest_qualifier,
                      NameKind::other);
  for (std::size_t i = 0; i < views.size(); ++i) names[i] = views[i].title(names[i]);
  return names;
}

std::optional<ChangeView> shown_change(const Record& record, std::size_t most_functions, MovesShown shown) {
  if (!record.comparison) return std::nullopt;
  const ComparedValues values = compared_values(record);
  if (values.basis.empty()) return view_change(record, most_functions, shown);
  // Not the candidate as printed, whose last digit may be as large as a small change.
  const double before = values.baseline->value;
  return view_change(record, most_functions, shown,
                     PerArm<double>{before, before * record.comparison->ratio->estimate});
}

bool needs_next_step(const Record& record) {
  return record.verdict == Verdict::regression || record.verdict == Verdict::inconclusive;
}

std::vector<SharedLimitation> shared_limitations(const std::vector<CaseView>& views) {
  std::vector<SharedLimitation> shared;
  std::map<std::string_view, std::size_t> place_of_code;
  for (const bool bears : {true, false}) {
    for (std::size_t index = 0; index < views.size(); ++index) {
      for (const Limitation& each : bears ? views[index].bearing : views[index].other_limitations) {
        const auto [place, is_new] = place_of_code.emplace(each.code, shared.size());
        if (is_new) shared.push_back({each, {}, bears});
        SharedLimitation& own = shared[place->second];
        if (own.bears == bears && (is_new || own.cases.back() != index)) own.cases.push_back(index);
      }
    }
  }
  std::ranges::stable_sort(shared, {}, [](const SharedLimitation& each) {
    return std::pair(!each.bears, rank_of(each.limitation));
  });
  return shared;
}

std::string profile_basis(const Record& record) {
  constexpr double kLeastWorthSaying = 1;
  const ProfilerSummary& profiler = *record.profiler;
  const TraceSummary& trace = profiler.trace;
  std::string text =
      fmt::format("Shares of {} of {}.", counted(trace.samples, "sample"), name_of(profiler.event));
  const double unsampled_ms =
      trace.unsampled_kernel_cpu_ms.value_or(0) + trace.unsampled_other_cpu_ms.value_or(0);
  if (const double percent = trace.cpu_ms > 0 ? 100 * unsampled_ms / *trace.cpu_ms : 0;
      percent >= kLeastWorthSaying)
    text += fmt::format(" They leave out {:.0f}% of the CPU time, which no sample stands for.", percent);
  double own_percent = 0;
  for (const AttributionRow& row : record.sampled_cpu_attribution.value_or(std::vector<AttributionRow>())) {
    if (is_assay_frame(row.symbol, row.module.value_or(""))) own_percent += row.self_share_percent.estimate;
  }
  if (own_percent >= kLeastWorthSaying)
    text += fmt::format(" About {:.0f}% fell in Assay's own functions, which are not listed.", own_percent);
  return text;
}

std::string_view arms_apart_note(const Record& record) {
  if (record.imported) return "Each file's own figures; the change is not the quotient of their medians.";
  return "Solo runs, at different moments; their quotient is not the paired change.";
}

}  // namespace assay
