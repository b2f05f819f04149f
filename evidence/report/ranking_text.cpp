#include "evidence/report/ranking_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/sweep_text.hpp"

namespace assay {
namespace {

// A stored ranking that does not verify may hold any index.
std::string name_of_alternative(const Ranking& ranking, std::int64_t index) {
  return index >= 0 && index < std::ssize(ranking.alternatives) ? ranking.alternatives[index].name : "?";
}

std::string ratio_figure(const Ranking& ranking, double value) {
  if (ranking.scale == Scale::difference) return (value > 0 ? "+" : "") + format_value(value, ranking.unit);
  if (value >= 999.95) return fmt::format("{:.0f}", value);
  return value >= 0.1 ? fmt::format("{:#.4g}", value) : fmt::format("{:#.3g}", value);
}

// Rivals are then compared at each size, and the order across sizes was not pursued.
bool is_about_curves(const Ranking& ranking) {
  return ranking.sweeps && !ranking.top &&
         std::ranges::any_of(*ranking.sweeps, [](const Sweep& sweep) { return sweep.curves.size() > 1; });
}

bool sweeps_show_every_row(const Ranking& ranking) {
  std::set<std::string_view> shown;
  for (const Sweep& sweep : *ranking.sweeps) {
    for (const SweepCurve& curve : sweep.curves) {
      for (const SweepPoint& point : curve.points) shown.insert(point.name);
    }
  }
  return std::ranges::all_of(ranking.ranking,
                             [&](const RankingRow& row) { return shown.contains(row.name); });
}

// One cell of each column for each line, the heading's first.
class RankingTable {
 public:
  void add(std::array<std::string, 4> figures, std::string name, std::string ties) {
    for (std::size_t i = 0; i < figures.size(); ++i)
      widths_[i] = std::max(widths_[i], columns_of(figures[i]));
    widest_name_ = std::max(widest_name_, columns_of(name));
    widest_ties_ = std::max(widest_ties_, columns_of(ties));
    lines_.push_back({std::move(figures), std::move(name), std::move(ties)});
  }

  // Names are not cut, since they often differ only at their ends. Ties go last, unless that would wrap.
  std::string text(std::size_t leaders, const ReportOptions& options) const {
    std::string text;
    for (std::size_t row = 0; row < lines_.size(); ++row) {
      const Line& line = lines_[row];
      const auto pad = [&](std::size_t i) {
        return std::string(widths_[i] - columns_of(line.figures[i]), ' ');
      };
      const auto& [number, value, ratio, interval] = line.figures;
      const std::string figures = fmt::format("  {}{}  {}{}  {}{}  {}{}  ", pad(0), number, pad(1), value,
                                              pad(2), ratio, interval, pad(3));
      const bool fits =
          std::cmp_less_equal(columns_of(figures) + widest_name_ + 2 + widest_ties_, options.width);
      const std::string gap(2 + (fits ? widest_name_ - columns_of(line.name) : 0), ' ');
      const std::string cells = figures + line.name;
      text += row == 0 ? styled(cells, "2", options) : row <= leaders ? styled(cells, "1", options) : cells;
      text += line.ties.empty() ? "\n" : gap + styled(line.ties, "33", options) + "\n";
    }
    return text;
  }

 private:
  struct Line {
    std::array<std::string, 4> figures;
    std::string name;
    std::string ties;
  };

  std::vector<Line> lines_;
  std::array<std::size_t, 4> widths_{};
  std::size_t widest_name_ = 0;
  std::size_t widest_ties_ = 0;
};

std::string table_of_ranking(const Ranking& ranking, Detail detail, const ReportOptions& options) {
  constexpr std::size_t kMostRowsOnScreen = 50;
  const std::vector<RankingRow>& rows = ranking.ranking;
  if (rows.empty() || (detail != Detail::full && is_about_curves(ranking) && sweeps_show_every_row(ranking)))
    return "";
  RankingTable table;
  const bool is_wall_time = ranking.metric == kWallTime;
  const std::string metric = abbreviate(printable(ranking.metric), 24);
  table.add({"#", is_wall_time ? "time" : metric, ranking.scale == Scale::ratio ? "ratio" : "difference",
             fmt::format("{:g}% interval", ranking.level * 100)},
            "name", "");
  const std::size_t shown = std::min(rows.size(), by_detail(detail, 5, kMostRowsOnScreen, rows.size()));
  std::size_t leaders = 0;
  for (std::size_t i = 0; i < shown; ++i) {
    const RankingRow& row = rows[i];
    if (leaders == i && row.place == 1 && row.has_interval) ++leaders;
    const bool is_beyond_top = ranking.top && row.place > *ranking.top;
    table.add({std::to_string(i + 1), format_value(row.value.estimate, ranking.unit),
               ranking_ratio(ranking, row), ranking_interval(ranking, row)},
              printable(row.name),
              is_beyond_top && !row.tied_with.empty() ? "not put in order" : ranking_ties(row));
  }
  const std::string rest =
      shown < rows.size()
          ? fmt::format("  and {} more, none of them better (see `assay report`)\n", rows.size() - shown)
          : "";
  return table.text(leaders, options) + rest;
}

void add_failed_alternatives(const Ranking& ranking, Detail detail, Sheet& sheet) {
  const std::size_t shown = std::min(ranking.failed.size(), by_detail(detail, 3, 8, ranking.failed.size()));
  for (std::size_t i = 0; i < shown; ++i) {
    const FailedAlternative& each = ranking.failed[i];
    sheet.paragraph("failed", fmt::format("{}: {}", each.name, each.failure.message));
    const auto lines = split_lines(each.failure.stderr_tail);
    for (std::size_t at = lines.size() - std::min(lines.size(), by_detail(detail, 0, 3, lines.size()));
         at < lines.size(); ++at)
      sheet.line("failed", "  | " + replace_all(lines[at], "\t", "  "));
  }
  if (shown < ranking.failed.size())
    sheet.line("failed", fmt::format("and {} more (see `assay report`)", ranking.failed.size() - shown));
}

std::string effort_of(const Ranking& ranking) {
  double pairs = 0;
  std::vector<std::string> pairings;
  for (const RankingExperiment& each : ranking.experiments) {
    pairs += each.pairs;
    if (each.pairing && each.pairs > 0 && std::ranges::count(pairings, name_of(*each.pairing)) == 0)
      pairings.emplace_back(name_of(*each.pairing));
  }
  if (pairings.empty()) return "";
  return fmt::format("{}; {} of {} in {}", join(pairings, ", "),
                     counted(static_cast<std::int64_t>(std::clamp(pairs, 0.0, 1e15)), "pair"),
                     counted(std::ssize(ranking.experiments), "experiment"),
                     format_ns(ranking.duration_s * 1e9));
}

void add_ranking_limitations(const Ranking& ranking, Detail detail, Sheet& sheet) {
  std::size_t room = by_detail(detail, 1, 3, ranking.limitations.size());
  std::vector<RankingLimitation> limitations = ranking.limitations;
  // No other remedy helps while one of these holds.
  std::stable_partition(limitations.begin(), limitations.end(),
                        [](const Limitation& each) { return traits_of(each.code).forbids_pass; });
  std::vector<std::string> only_named;
  for (const RankingLimitation& each : limitations) {
    if (room == 0 || (traits_of(each.code).is_routine && detail != Detail::full)) {
      only_named.push_back(each.code);
      continue;
    }
    --room;
    const std::string source = ranking_limitation_source(ranking, each);
    sheet.paragraph("limits", fmt::format("{}{}: {} {}", each.code, source.empty() ? "" : " (" + source + ")",
                                          each.text, each.remedy));
  }
  if (!only_named.empty()) sheet.paragraph("limits", join(only_named, ", ") + " (see `assay report`)");
}

std::string result_of_ranking(const Ranking& ranking) {
  const std::vector<RankingRow>& rows = ranking.ranking;
  if (rows.empty())
    return fmt::format("none of {} was measured", counted(std::ssize(ranking.alternatives), "alternative"));
  if (rows.size() == 1) return fmt::format("only {} was measured", rows[0].name);
  if (is_about_curves(ranking)) return sweeps_heading(*ranking.sweeps);
  const bool is_time = ranking.unit == Unit::nanoseconds && !ranking.higher_is_better;
  const char* best = is_time ? "the fastest" : ranking.higher_is_better ? "the highest" : "the lowest";
  if (rows[0].tied_with.empty()) return fmt::format("{} is {} of {}", rows[0].name, best, rows.size());
  if (!std::ranges::all_of(rows, &RankingRow::has_interval))
    return fmt::format("it is not shown which of {} is {}", rows.size(), best);
  const auto leaders = std::ranges::count(rows, 1, &RankingRow::place);
  if (leaders == std::ssize(rows))
    return leaders == 2 ? "the two are tied" : fmt::format("all {} are tied", leaders);
  return fmt::format("{} of {} are tied for {}", leaders, rows.size(), best);
}

}  // namespace

std::string ranking_heading(const Ranking& ranking) {
  if (ranking.failed.empty()) return result_of_ranking(ranking);
  const std::string failures =
      fmt::format("{} of {} failed", ranking.failed.size(), ranking.alternatives.size());
  return ranking.ranking.empty() ? failures : failures + "; " + result_of_ranking(ranking);
}

std::string ranking_ratio(const Ranking& ranking, const RankingRow& row) {
  return ratio_figure(ranking, row.ratio.estimate) + (ranking.scale == Scale::ratio ? "x" : "");
}

std::string ranking_interval(const Ranking& ranking, const RankingRow& row) {
  if (ranking.ranking.empty() || row.alternative == ranking.ranking[0].alternative) return "";
  if (!row.ratio.low && !row.ratio.high) return "no interval";
  if (!row.ratio.high) return "above " + ratio_figure(ranking, *row.ratio.low);
  if (!row.ratio.low) return "below " + ratio_figure(ranking, *row.ratio.high);
  if (*row.ratio.high - *row.ratio.low <= 1e-9 * std::abs(row.ratio.estimate)) return "exact";
  return ratio_figure(ranking, *row.ratio.low) + " to " + ratio_figure(ranking, *row.ratio.high);
}

std::string ranking_ties(const RankingRow& row) {
  if (!row.has_interval || row.tied_with.empty()) return "";
  std::vector<std::string> runs;
  const std::vector<std::int64_t>& rows = row.tied_with;
  const auto number = [&](std::size_t at) {
    return std::clamp<std::int64_t>(rows[at], 0, kMostAlternatives) + 1;
  };
  for (std::size_t first = 0, last = 0; first < rows.size(); first = ++last) {
    while (last + 1 < rows.size() && number(last + 1) == number(last) + 1) ++last;
    runs.push_back(first == last ? std::to_string(number(first))
                                 : fmt::format("{}-{}", number(first), number(last)));
  }
  return "tied with " + abbreviate(join(runs, ", "), 30);
}

std::string ranking_limitation_source(const Ranking& ranking, const RankingLimitation& limitation) {
  const std::vector<std::int64_t>& numbers = limitation.experiments;
  if (numbers.empty() || numbers[0] < 0 || numbers[0] >= std::ssize(ranking.experiments)) return "";
  // These are about the machine or the method, and name no arm.
  const bool has_figures = limitation.figures && !limitation.figures->as_object().empty();
  const bool holds_for_all = std::ssize(numbers) >= std::ranges::count(ranking.experiments, Verdict::measured,
                                                                       &RankingExperiment::verdict);
  if ((!has_figures && holds_for_all) || traits_of(limitation.code).shares_cores) return "";
  const RankingExperiment& first = ranking.experiments[numbers[0]];
  const std::string candidate = abbreviate(name_of_alternative(ranking, first.candidate), 40);
  const std::string arms =
      first.baseline ? fmt::format("baseline {}, candidate {}",
                                   abbreviate(name_of_alternative(ranking, *first.baseline), 40), candidate)
                     : candidate;
  return numbers.size() == 1
             ? arms
             : fmt::format("{}, and {}", arms, counted(std::ssize(numbers) - 1, "more experiment"));
}

std::string ranking_text(const Ranking& ranking, Detail detail, const ReportOptions& options) {
  std::string text = fmt::format("{}  {}\n{}", verdict_text(ranking.verdict, 10, options),
                                 styled(printable(ranking_heading(ranking)), "1", options),
                                 table_of_ranking(ranking, detail, options));
  if (ranking.sweeps) text += sweeps_text(*ranking.sweeps, ranking.unit, detail, options) + "\n";
  Sheet sheet(options);
  add_failed_alternatives(ranking, detail, sheet);
  sheet.paragraph("left out",
                  abbreviate(join(ranking.unmeasured, ", "), by_detail(detail, 100, 400, 100'000)));
  sheet.paragraph("pairing", effort_of(ranking));
  add_ranking_limitations(ranking, detail, sheet);
  return text + sheet.text();
}

}  // namespace assay
