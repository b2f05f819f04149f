#include "harness/workflow/replay/ranking_reproduction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

const RankingRow* row_named(const Ranking& ranking, const std::string& name) {
  const auto found = std::ranges::find(ranking.ranking, name, &RankingRow::name);
  return found == ranking.ranking.end() ? nullptr : &*found;
}

bool shows_lead(const Ranking& ranking, const RankingRow* better, const RankingRow* worse) {
  return better != nullptr && worse != nullptr && better < worse &&
         std::ranges::count(better->tied_with, worse - ranking.ranking.data()) == 0;
}

void judge_order(const Ranking& original, const Ranking& replayed, RankingReproduction& result) {
  std::vector<const RankingRow*> again;
  for (const RankingRow& row : original.ranking) again.push_back(row_named(replayed, row.name));
  for (std::size_t i = 0; i < again.size(); ++i) {
    for (std::size_t j = i + 1; j < again.size(); ++j) {
      if (!shows_lead(original, &original.ranking[i], &original.ranking[j])) continue;
      ++result.leads;
      if (shows_lead(replayed, again[i], again[j])) continue;
      (shows_lead(replayed, again[j], again[i]) ? result.reversed : result.unconfirmed)
          .push_back({original.ranking[i].name, original.ranking[j].name});
    }
  }
  result.order = !result.reversed.empty()      ? Reproduction::not_reproduced
                 : !result.unconfirmed.empty() ? Reproduction::inconclusive
                                               : Reproduction::reproduced;
}

RepeatedRatio repeated_ratio(const RankingRow& row, const Ranking& original, const Ranking& replayed,
                             double tolerance) {
  constexpr double kSlack = 1e-12;
  RepeatedRatio repeated{row.name, row.ratio.estimate};
  const RankingRow* again = row_named(replayed, row.name);
  const RankingRow* best = row_named(replayed, original.ranking.front().name);
  if (again == nullptr || best == nullptr || replayed.scale != original.scale) return repeated;
  const double now = original.scale == Scale::ratio ? again->ratio.estimate / best->ratio.estimate
                                                    : again->ratio.estimate - best->ratio.estimate;
  const auto [less, more] = std::minmax({std::abs(repeated.original), std::abs(now)});
  repeated.replayed = now;
  repeated.is_within_tolerance = now * repeated.original >= 0 && more <= less * (1 + tolerance + kSlack);
  return repeated;
}

std::string leads_text(const std::vector<RankedLead>& leads, std::string_view fate) {
  constexpr std::size_t kMostListed = 5;
  std::string text;
  for (std::size_t i = 0; i < std::min(leads.size(), kMostListed); ++i)
    text +=
        fmt::format("    {}: {} before {}\n", fate, printable(leads[i].better), printable(leads[i].worse));
  if (leads.size() > kMostListed) text += fmt::format("    and {} more\n", leads.size() - kMostListed);
  return text;
}

std::string outcome_words(Reproduction outcome) { return replace_all(name_of(outcome), "_", " "); }

}  // namespace

RankingReproduction judge_reproduction(const Ranking& original, const Ranking& replayed,
                                       const std::vector<Reproduction>& experiments, double tolerance) {
  RankingReproduction result;
  judge_order(original, replayed, result);
  for (const RankingRow& row : original.ranking)
    result.rows.push_back(repeated_ratio(row, original, replayed, tolerance));
  // A winner can be shown without any experiment's bounds.
  if (original.top == 1 && original.verdict == Verdict::measured) result.ratios = Reproduction::reproduced;
  if (!experiments.empty()) result.ratios = std::ranges::max(experiments);
  const bool lacks_bounds =
      !std::ranges::all_of(original.ranking, &RankingRow::has_interval) && !original.top;
  if (lacks_bounds || !std::ranges::all_of(result.rows, &RepeatedRatio::is_within_tolerance))
    result.ratios = std::max(result.ratios, Reproduction::inconclusive);
  return result;
}

std::int64_t pairs_to_show_again(const Estimate& ratio, std::int64_t pairs) {
  const auto bound = ratio.above(1) ? ratio.low : ratio.below(1) ? ratio.high : std::nullopt;
  if (!bound || *bound <= 0 || ratio.estimate <= 0) return pairs;
  const double part_of_lead = 1 - std::log(*bound) / std::log(ratio.estimate);
  return std::llround(std::clamp(4 * part_of_lead * part_of_lead, 1.0, 4.0) * pairs);
}

std::string reproduction_text(const RankingReproduction& reproduction, Scale scale) {
  const auto figure = [&](double value) {
    return scale == Scale::ratio ? fmt::format("{:.3f}x", value) : fmt::format("{:+.4g}", value);
  };
  const auto shown =
      reproduction.leads - std::ssize(reproduction.reversed) - std::ssize(reproduction.unconfirmed);
  std::string text = fmt::format("{}: the ranking\n  order: {}; ", outcome_words(reproduction.outcome()),
                                 outcome_words(reproduction.order));
  text += reproduction.leads == 0
              ? "the original showed no lead\n"
              : fmt::format("{} of {} shown again\n", shown, counted(reproduction.leads, "lead"));
  text += leads_text(reproduction.reversed, "reversed") + leads_text(reproduction.unconfirmed, "now tied");
  text += fmt::format("  ratios: {}\n    {:>10}  {:>10}\n", outcome_words(reproduction.ratios), "original",
                      "replayed");
  for (const RepeatedRatio& row : reproduction.rows) {
    text += fmt::format("    {:>10}  {:>10}  {}{}\n", figure(row.original),
                        row.replayed ? figure(*row.replayed) : "none", printable(row.name),
                        row.replayed && !row.is_within_tolerance ? "  (beyond the tolerance)" : "");
  }
  return text;
}

}  // namespace assay
