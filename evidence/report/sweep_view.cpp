#include "evidence/report/sweep_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/studies/sweeps/growth.hpp"
#include "evidence/studies/sweeps/sweep_layout.hpp"

namespace assay {
namespace {

bool is_coherent(const Sweep& sweep) {
  const auto is_curve = [&](std::int64_t index) { return index >= 0 && index < std::ssize(sweep.curves); };
  const auto is_step = [&](const SweepStep& step) {
    return !step.ranking.empty() && std::ranges::all_of(step.ranking, is_curve, &SweepPlace::curve);
  };
  return !sweep.curves.empty() && std::ranges::all_of(sweep.steps, is_step) &&
         std::ranges::none_of(sweep.curves, [](const SweepCurve& curve) { return curve.points.empty(); }) &&
         std::ranges::all_of(sweep.crossovers, is_curve, &Crossover::from) &&
         std::ranges::all_of(sweep.crossovers, is_curve, &Crossover::to);
}

std::string two_places(double exponent, bool with_sign = false) {
  const double rounded = std::round(exponent * 100) / 100 + 0.0;
  return with_sign ? fmt::format("{:+.2f}", rounded) : fmt::format("{:.2f}", rounded);
}

std::string bounds_text(const Estimate& value, const std::function<std::string(double)>& format) {
  if (value.is_bounded()) return format(*value.low) + " to " + format(*value.high);
  if (value.low) return "at least " + format(*value.low);
  return value.high ? "at most " + format(*value.high) : "no interval";
}

std::string with_bounds(const Estimate& value, const std::function<std::string(double)>& format) {
  const bool is_exact = value.low && value.low == value.high;
  return format(value.estimate) + (is_exact ? "" : " (" + bounds_text(value, format) + ")");
}

std::string speedup_factor(double factor) { return fmt::format("{:.2f}x", factor); }
std::string efficiency_percent(double share) { return fmt::format("{:.0f}%", share * 100); }

// An interpolation is worth two digits.
std::string rough_size(double size) {
  return fmt::format("{:.15g}", parse_number(fmt::format("{:.1e}", size)).value_or(size));
}

}  // namespace

std::string plain_name(std::string_view name) { return abbreviate(printable(name), 60); }

std::string exponent_text(const Estimate& exponent, bool is_change) {
  return with_bounds(exponent, [&](double value) { return two_places(value, is_change); });
}

SweepView::SweepView(const Sweep& sweep, Unit unit, NameQuoter quote)
    : sweep_(sweep), unit_(unit), quote_(std::move(quote)), order_(sweep.curves.size()) {
  if (!is_coherent(sweep)) throw Error("the sweep along '{}' is damaged", plain_name(sweep.parameter));
  std::iota(order_.begin(), order_.end(), 0);
  if (order_.size() <= kMostChartLines) return;
  std::vector<int> wins(order_.size());
  for (const SweepStep& step : sweep.steps) ++wins[step.ranking[0].curve];
  std::stable_sort(order_.begin(), order_.end(), [&](auto a, auto b) { return wins[a] > wins[b]; });
}

std::string SweepView::title() const {
  return "Along " + quote_(sweep_.parameter) +
         (sweep_.fixed.empty() ? "" : ", with " + quote_(describe_parameters(sweep_.fixed)));
}

std::vector<SweepView::Curve> SweepView::curves() const {
  std::vector<Curve> curves;
  for (const std::size_t index : order_) {
    const SweepCurve& curve = sweep_.curves[index];
    curves.push_back(
        {key_of(index), curve.name, sweep_.of_threads ? speedup_text(curve) : growth_text(curve)});
  }
  return curves;
}

std::vector<std::string> SweepView::findings() const {
  std::vector<std::string> sentences;
  for (const Crossover& crossover : sweep_.crossovers) sentences.push_back(crossover_text(crossover));
  if (sentences.empty() && !sweep_.steps.empty()) sentences.push_back(unchanged_winner_text());
  if (order_.size() > kMostChartLines) {
    sentences.push_back(
        fmt::format("The plot and the table show {} of {} curves.", kMostChartLines, order_.size()));
  }
  if (sweep_.of_threads && unit_ != Unit::nanoseconds && contains(sweep_.curves[0].name, "/threads:{")) {
    sentences.emplace_back(
        "These speed-ups take the counter to be that of all threads together. From 1.9.0 Google Benchmark "
        "may give a rate per thread; the time is right with every version.");
  }
  return sentences;
}

Chart SweepView::values_chart() const {
  return chart_of({.title = unit_ == Unit::nanoseconds ? "Time" : "Value", .unit = unit_},
                  [](std::size_t, const SweepPoint& point) { return point.value; });
}

std::optional<Chart> SweepView::relative_chart() const {
  const Chart chart = sweep_.of_threads
                          ? chart_of({.title = "Speed-up; dashed: ideal", .kind = ChartValues::speedup},
                                     [](std::size_t, const SweepPoint& point) { return point.speedup; })
                          : chart_of({.title = "Against the best at each size", .kind = ChartValues::ratio},
                                     [&](std::size_t curve, const SweepPoint& point) {
                                       const SweepPlace* place = place_of(curve, point.size);
                                       return place != nullptr ? place->ratio : std::nullopt;
                                     });
  return chart.x_ticks.empty() ? std::nullopt : std::optional(chart);
}

Table SweepView::table() const {
  Table table{.columns = {{sweep_.parameter}}};
  const bool is_alone = order_.size() == 1;
  for (const std::size_t curve : shown())
    table.columns.push_back({!is_alone ? key_of(curve) : unit_ == Unit::nanoseconds ? "Time" : "Value"});
  if (is_alone && sweep_.of_threads)
    table.columns.insert(table.columns.end(), {{"Speed-up"}, {"Efficiency"}});
  if (!is_alone) {
    table.columns.insert(table.columns.begin() + 1, Column{"Best", CellStyle::text});
    table.note = sweep_.of_threads ? "After each value: its speed-up and efficiency."
                                   : "After each value: how it compares with the best at that size.";
    table.note +=
        " Several are the best where they cannot be told apart, and ? marks a guess with no interval.";
  }

  std::map<double, std::vector<std::string>> rows;
  for (std::size_t column = 0; column < shown().size(); ++column) {
    for (const SweepPoint& point : sweep_.curves[order_[column]].points) {
      auto& row = rows.try_emplace(point.size, table.columns.size()).first->second;
      row[0] = point.at;
      std::ranges::copy(cells_of(order_[column], point), &row[(is_alone ? 1 : 2) + column]);
      if (!is_alone) row[1] = leaders_at(point.size);
    }
  }
  for (auto& entry : rows) table.rows.push_back(std::move(entry.second));
  return table;
}

std::string SweepView::key_of(std::size_t curve) const {
  constexpr int kLetters = 26;
  if (order_.size() == 1) return "";
  const auto index = std::ranges::find(order_, curve) - order_.begin();
  return static_cast<char>('A' + index % kLetters) +
         (index < kLetters ? "" : std::to_string(index / kLetters + 1));
}

std::string SweepView::setting(const std::string& at) const { return quote_(sweep_.parameter + "=" + at); }

std::string SweepView::growth_text(const SweepCurve& curve) const {
  constexpr double kLeastRangeForAdvice = 4;
  if (!curve.growth) return "";
  const Growth& growth = *curve.growth;
  const auto power = [&](double exponent) { return quote_(sweep_.parameter + "^" + two_places(exponent)); };
  std::string text = fmt::format(
      "{} as {} ({})", growth.is_power_law ? "Grows" : "Grows roughly", power(growth.exponent.estimate),
      bounds_text(growth.exponent, [](double bound) { return two_places(bound); }));
  if (growth.fixed_cost) text += ", beyond a fixed cost of " + format_value(*growth.fixed_cost, unit_);
  text += ".";
  if (growth.fixed_cost && curve.points.size() == kFewestSizesForGrowth)
    text += " Three sizes cannot check such a fit; add more.";
  if (!growth.is_power_law) {
    text += fmt::format(" No single power fits: it is {} over the smaller sizes, and {} over the larger.",
                        power(growth.first_exponent), power(growth.last_exponent));
  }
  const SweepPoint& first = curve.points.front();
  const SweepPoint& last = curve.points.back();
  const double rise = last.value.estimate / first.value.estimate;
  const bool is_rising =
      growth.last_exponent > std::max(growth.first_exponent, 0.0) && (growth.exponent.above(0) || rise >= 2);
  const bool starts_flat = growth.first_exponent < growth.last_exponent / 2;
  if (!growth.fixed_cost && is_rising && (rise < 2 || starts_flat) &&
      last.size >= kLeastRangeForAdvice * first.size)
    text += " A fixed cost may hide how it grows; try larger sizes.";
  return text;
}

std::string SweepView::speedup_text(const SweepCurve& curve) const {
  std::vector<const SweepPoint*> points;
  for (const SweepPoint& point : curve.points) {
    if (point.speedup && point.efficiency) points.push_back(&point);
  }
  if (points.size() < 2) return "";
  const SweepPoint& last = *points.back();
  std::string text = fmt::format("From {} to {}: speed-up {}, efficiency {}.", setting(points[0]->at),
                                 quote_(last.at), with_bounds(*last.speedup, speedup_factor),
                                 with_bounds(*last.efficiency, efficiency_percent));
  const SweepPoint& best = **std::ranges::max_element(
      points, {}, [](const SweepPoint* point) { return point->speedup->estimate; });
  if (best.speedup->low && last.speedup->below(*best.speedup->low))
    text += fmt::format(" It is faster at {}, with {}.", setting(best.at),
                        speedup_factor(best.speedup->estimate));
  return text;
}

std::string SweepView::crossover_text(const Crossover& crossover) const {
  const auto named = [&](std::size_t curve) {
    return fmt::format("{} ({})", key_of(curve), quote_(sweep_.curves[curve].name));
  };
  const std::string about = rough_size(crossover.size);
  const auto first = parse_integer(crossover.after);
  const auto last = parse_integer(crossover.by);
  const bool are_neighbours = first && last && *first < *last && *first + 1 == *last;
  const bool is_between = (!first || parse_number(about) > *first) && (!last || parse_number(about) < *last);
  return fmt::format("{} overtakes {} between {} and {}{}.", named(crossover.to), named(crossover.from),
                     setting(crossover.after), quote_(crossover.by),
                     is_between && !are_neighbours ? ", at about " + about : "");
}

std::string SweepView::unchanged_winner_text() const {
  const std::int64_t winner = sweep_.steps[0].ranking[0].curve;
  const bool always_wins = std::ranges::all_of(sweep_.steps, [&](const SweepStep& step) {
    return step.ranking.size() > 1 && step.ranking[0].curve == winner &&
           std::ranges::count(step.ranking, true, &SweepPlace::leads) == 1;
  });
  if (!always_wins || sweep_.steps.size() < sweep_.curves[winner].points.size())
    return "No change of winner is shown.";
  return fmt::format("{} ({}) is the best curve throughout.", key_of(winner),
                     quote_(sweep_.curves[winner].name));
}

const SweepPlace* SweepView::place_of(std::size_t curve, double size) const {
  const auto step = std::ranges::find(sweep_.steps, size, &SweepStep::size);
  if (step == sweep_.steps.end()) return nullptr;
  const auto place = std::ranges::find(step->ranking, static_cast<std::int64_t>(curve), &SweepPlace::curve);
  return place == step->ranking.end() ? nullptr : &*place;
}

std::string SweepView::leaders_at(double size) const {
  constexpr std::size_t kMostNamed = 4;
  const auto step = std::ranges::find(sweep_.steps, size, &SweepStep::size);
  if (step == sweep_.steps.end()) return "";
  std::vector<std::string> keys;
  for (const SweepPlace& place : step->ranking) {
    if (!place.leads) continue;
    if (!place.ratio.value_or(place.difference.value_or(Estimate{})).is_bounded())
      return key_of(step->ranking[0].curve) + "?";
    keys.push_back(key_of(place.curve));
  }
  return keys.size() > kMostNamed ? fmt::format("{} tied", keys.size()) : join(keys, ", ");
}

std::vector<std::string> SweepView::cells_of(std::size_t curve, const SweepPoint& point) const {
  const auto amount = [&](double value) { return format_value(value, unit_); };
  const bool has_speedup = sweep_.of_threads && point.speedup && point.efficiency;
  if (order_.size() == 1) {
    if (!has_speedup)
      return {point.value.is_bounded() ? with_bounds(point.value, amount) : amount(point.value.estimate)};
    return {amount(point.value.estimate), with_bounds(*point.speedup, speedup_factor),
            with_bounds(*point.efficiency, efficiency_percent)};
  }
  const std::string value = amount(point.value.estimate);
  if (has_speedup) {
    return {fmt::format("{} ({}, {})", value, speedup_factor(point.speedup->estimate),
                        efficiency_percent(point.efficiency->estimate))};
  }
  const SweepPlace* place = place_of(curve, point.size);
  if (place == nullptr || sweep_.of_threads) return {value};
  if (place->ratio && place->ratio->estimate != 1)
    return {fmt::format("{} ({})", value, format_factor(place->ratio->estimate))};
  const double apart = place->difference.value_or(Estimate{}).estimate;
  return {apart == 0 ? value : fmt::format("{} ({}{})", value, apart > 0 ? "+" : "", amount(apart))};
}

std::span<const std::size_t> SweepView::shown() const {
  return std::span(order_).first(std::min(order_.size(), kMostChartLines));
}

Chart SweepView::chart_of(
    Chart chart,
    const std::function<std::optional<Estimate>(std::size_t, const SweepPoint&)>& value_of) const {
  chart.parameter = sweep_.parameter;
  bool has_point = false;
  for (const std::size_t curve : shown()) {
    ChartLine& line = chart.lines.emplace_back(ChartLine{key_of(curve)});
    for (const SweepPoint& point : sweep_.curves[curve].points) {
      if (const auto value = value_of(curve, point)) line.points.push_back({point.at, point.size, *value});
    }
    has_point |= !line.points.empty();
  }
  for (const Crossover& crossover : sweep_.crossovers) chart.marked_sizes.push_back(crossover.size);
  return has_point ? lay_out_chart(std::move(chart)) : chart;
}

}  // namespace assay
