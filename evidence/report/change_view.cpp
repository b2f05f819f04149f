#include "evidence/report/change_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "evidence/sections/change/call_time.hpp"

namespace assay {
namespace {

double size_of_move(const FunctionChange* row) { return std::abs(row->change_ns.estimate); }

// A record from before paired/2 has only the interval to go by.
bool stands_out_from_noise(const FunctionChange& row) {
  return row.stands_out.value_or(row.change_ns.above(0) || row.change_ns.below(0));
}

ChangeRows moves_to_show(const ChangeAttribution& attribution, std::size_t most, MovesShown shown) {
  constexpr double kLeastPartOfLargest = 0.1;
  ChangeRows rows;
  for (const FunctionChange& row : attribution.functions) rows.push_back(&row);
  std::stable_sort(rows.begin(), rows.end(), [](const FunctionChange* a, const FunctionChange* b) {
    return std::pair(stands_out_from_noise(*a), size_of_move(a)) >
           std::pair(stands_out_from_noise(*b), size_of_move(b));
  });
  if (shown == MovesShown::that_stand_out && !rows.empty()) {
    const double least = kLeastPartOfLargest * size_of_move(rows.front());
    rows.erase(std::find_if(rows.begin() + 1, rows.end(),
                            [&](const FunctionChange* row) {
                              return !stands_out_from_noise(*row) || size_of_move(row) < least;
                            }),
               rows.end());
  }
  rows.resize(std::min(rows.size(), most));
  return rows;
}

// Those that go with `whole` come first. Among each, those that stand out do, and then the largest.
void order_moves(ChangeRows& rows, double whole) {
  const auto merit = [&](const FunctionChange* row) {
    return std::tuple((row->change_ns.estimate >= 0) == (whole >= 0), stands_out_from_noise(*row),
                      size_of_move(row));
  };
  std::stable_sort(rows.begin(), rows.end(), [&](auto* a, auto* b) { return merit(a) > merit(b); });
}

MoveRow row_of_function(const FunctionChange& function, double scale) {
  Estimate change{scale * function.change_ns.estimate};
  if (function.change_ns.low) change.low = scale * *function.change_ns.low;
  if (function.change_ns.high) change.high = scale * *function.change_ns.high;
  return {function.symbol, &function, scale * function.baseline_ns, scale * function.candidate_ns, change};
}

// Zero where the subtraction leaves only its own rounding.
double time_left_over(double whole, double part) {
  constexpr double kRounding = 1e-9;
  return std::abs(whole - part) <= kRounding * std::abs(whole) ? 0 : whole - part;
}

MoveRow row_of_difference(std::string name, const PerArm<double>& whole, const PerArm<double>& part) {
  const double before = time_left_over(whole.reference, part.reference);
  const double after = time_left_over(whole.subject, part.subject);
  MoveRow row{.name = std::move(name), .change_ns = {time_left_over(after, before)}};
  if (before < 0 || after < 0) return row;
  row.baseline_ns = before;
  row.candidate_ns = after;
  return row;
}

// Absent unless the comparison is of a call's wall or CPU time.
std::optional<PerArm<double>> times_by_baseline_median(const Experiment& comparison) {
  const bool is_of_time = comparison.is_of_wall_time() || comparison.metric == cpu_time_metric().text;
  if (!is_of_time || !comparison.ratio || comparison.ratio->scale != Scale::ratio || !comparison.reference)
    return std::nullopt;
  const double median = comparison.reference->metric_median.value_or(0);
  if (median <= 0) return std::nullopt;
  return PerArm<double>{median, median * comparison.ratio->estimate};
}

std::string sampling_sentence(const ChangeAttribution& attribution) {
  const std::string samples =
      fmt::format("{} samples", attribution.baseline_samples + attribution.candidate_samples);
  if (!attribution.sampling) return "From " + samples + ".";
  const std::string spent = fmt::format("{:.1f} s", attribution.sampling->duration_s);
  const bool is_accounted_for = attribution.accounted_for == true;
  const char* state = is_accounted_for ? "" : ", before the change was accounted for";
  switch (attribution.sampling->ending) {
    case SamplingEnd::accounted_for:
      if (is_accounted_for) return fmt::format("Accounted for after {} in {}.", samples, spent);
      return fmt::format("Sampling ended at {}{}.", samples, state);
    case SamplingEnd::time_up:
      return fmt::format("The {:.3g} s for sampling ran out at {}{}.", attribution.sampling->limit_s, samples,
                         state);
    case SamplingEnd::interrupted:
      return fmt::format("Sampling was interrupted at {}{}.", samples, state);
    case SamplingEnd::failed:
      break;
  }
  return fmt::format("Sampling failed at {}{}.", samples, state);
}

}  // namespace

std::optional<ChangeView> view_change(const Record& record, std::size_t most_functions, MovesShown shown,
                                      std::optional<PerArm<double>> headline_ns) {
  constexpr double kNotablePartOffCpu = 0.15;
  if (!record.change_attribution) return std::nullopt;
  const ChangeAttribution& attribution = *record.change_attribution;
  const bool is_cpu_time = attribution.event == SampledEvent::cpu_time;
  const auto usual = record.comparison ? times_by_baseline_median(*record.comparison) : std::nullopt;
  const double scale = usual && headline_ns ? headline_ns->reference / usual->reference : 1;
  const PerArm<double> sampled{scale * attribution.baseline_ns,
                               scale * (attribution.baseline_ns + attribution.change_ns.estimate)};
  ChangeView view{.times_ns = usual ? headline_ns.value_or(*usual) : sampled,
                  .basis = usual ? "" : (is_cpu_time ? "CPU time" : "wall time"),
                  .sampling = sampling_sentence(attribution)};

  const MoveRow gap = row_of_difference(is_cpu_time ? "wall time less CPU time" : "CPU time less wall time",
                                        view.times_ns, sampled);
  const bool is_other_time = usual && record.comparison->is_of_wall_time() == is_cpu_time;
  const double part_in_gap =
      is_other_time && view.change_ns() != 0 ? gap.change_ns.estimate / view.change_ns() : 0;
  const bool gap_leads = part_in_gap > 0.5 && !keeps_pace(sampled.subject / sampled.reference,
                                                          view.times_ns.subject / view.times_ns.reference);
  const bool shows_gap = std::abs(part_in_gap) > kNotablePartOffCpu;

  ChangeRows moves = moves_to_show(attribution, most_functions, shown);
  if (gap_leads && shown == MovesShown::that_stand_out)
    std::erase_if(moves, [](const FunctionChange* move) { return !stands_out_from_noise(*move); });
  order_moves(moves, view.change_ns());
  view.has_culprit = gap_leads || (!moves.empty() && stands_out_from_noise(*moves.front()));
  PerArm<double> listed;
  for (const FunctionChange* move : moves) {
    const MoveRow& row = view.rows.emplace_back(row_of_function(*move, scale));
    listed.reference += *row.baseline_ns;
    listed.subject += *row.candidate_ns;
  }
  if (shows_gap) view.rows.insert(gap_leads ? view.rows.begin() : view.rows.end(), gap);
  view.rows.push_back(row_of_difference("all the rest", shows_gap ? sampled : view.times_ns, listed));
  return view;
}

}  // namespace assay
