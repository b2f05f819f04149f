#include "evidence/report/causal_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

constexpr std::size_t kSpeedupColumns = 3;

std::string share_cell(double percent) { return fmt::format("{:.1f}%", percent); }

Table savings_table(std::string title, const std::vector<double>& speedups) {
  Table table{std::move(title),
              "",
              {{"Target", CellStyle::code, NameKind::other}, {"Source", CellStyle::code}, {"Share"}}};
  for (const double speedup : speedups) table.columns.push_back({fmt::format("If {:g}% faster", speedup)});
  return table;
}

void add_savings_row(const CausalTarget& target, const Curve& curve, const std::vector<double>& speedups,
                     Table& table) {
  auto& row = table.rows.emplace_back(
      std::vector{causal_target_name(target), short_source(target.source), share_cell(target.share_percent)});
  for (const double speedup : speedups) {
    const CurvePoint* point = causal_point_at(curve, speedup);
    row.push_back(point != nullptr ? causal_saving_text(*point) : "");
  }
}

Table throughput_table(const CausalSummary& causal) {
  const auto speedups = causal_speedups(causal, kSpeedupColumns);
  Table table = savings_table("What would make it faster", speedups);
  if (causal.progress.empty()) return table;
  table.note = fmt::format(
      "The time saved per visit of \"{}\", with {:g}% intervals, from {} in {} processes. A share is of the "
      "samples; for a wait, of the elapsed time.",
      causal.progress.front().name, causal.confidence * 100, counted(causal.experiments, "experiment"),
      causal.processes);
  for (const CausalTarget& target : causal.targets) {
    if (!target.curve.empty()) add_savings_row(target, target.curve, speedups, table);
  }
  return table;
}

// The other spans, and the other points' throughput, are among the plots.
Table latency_table(const CausalSummary& causal) {
  const auto speedups = causal_speedups(causal, kSpeedupColumns);
  Table table = savings_table("What would cut the latency", speedups);
  const auto span = std::find_if(causal.progress.begin(), causal.progress.end(),
                                 [](const auto& point) { return point.mean_latency_ns.has_value(); });
  if (span == causal.progress.end()) return table;
  table.note = fmt::format("The part saved of the mean span \"{}\", which is {}.", span->name,
                           format_ns(*span->mean_latency_ns));
  std::multimap<double, std::pair<const CausalTarget*, const Curve*>, std::greater<>> by_gain;
  for (const CausalTarget& target : causal.targets) {
    for (const OtherCurve& other : target.other_curves) {
      if (other.measure != CurveMeasure::latency || other.name != span->name || other.curve.empty()) continue;
      by_gain.insert({other.curve.back().fitted_percent, {&target, &other.curve}});
    }
  }
  for (const auto& row : by_gain) add_savings_row(*row.second.first, *row.second.second, speedups, table);
  return table;
}

Table decoys_table(const CausalSummary& causal) {
  Table table{"Hot, but not worth optimising",
              "At the largest speed-up that was tried. Amdahl's formula on the share of samples is not a "
              "measurement; it is what a CPU profile would suggest.",
              {{"Target", CellStyle::code, NameKind::other},
               {"Source", CellStyle::code},
               {"Share"},
               {"Amdahl's formula"},
               {"Time saved"}}};
  for (const CausalTarget* decoy : causal_decoys(causal)) {
    const CurvePoint& last = decoy->curve.back();
    table.rows.push_back(
        {causal_target_name(*decoy), short_source(decoy->source), share_cell(decoy->share_percent),
         last.amdahl_percent ? share_cell(*last.amdahl_percent) : "", causal_saving_text(last)});
  }
  return table;
}

Table waits_table(const CausalSummary& causal) {
  Table table{"Where threads wait",
              "",
              {{"Waits in", CellStyle::code, NameKind::other},
               {"Kind", CellStyle::text},
               {"Share"},
               {"Mean wait"},
               {"Held up by", CellStyle::code, NameKind::other}}};
  table.note = "Shares are of the elapsed time, so several threads can pass 100%. In all: " +
               causal_wait_sums(causal) + ".";
  for (const WaitSummary& wait : causal.waits) {
    const auto& cause = wait.held_up_by ? wait.held_up_by : wait.released_at;
    table.rows.push_back({code_place_text(wait.place), std::string(name_of(wait.kind)),
                          share_cell(wait.share_percent),
                          wait.count > 0 ? format_ns(static_cast<double>(wait.waited_ns) / wait.count) : "",
                          cause ? code_place_text(*cause) : ""});
  }
  return table;
}

}  // namespace

std::string causal_target_name(const CausalTarget& target) {
  if (target.kind == TargetKind::function) return target.symbol;
  if (target.kind == TargetKind::line) return "line in " + target.symbol;
  if (target.wait == WaitKind::marked) return "wait " + target.symbol;
  return (target.wait == WaitKind::sleep ? "sleep in " : "I/O in ") + target.symbol;
}

std::string causal_measure_name(CurveMeasure measure, const std::string& point) {
  return fmt::format("{} of {}", name_of(measure), point);
}

std::string causal_saving_text(const CurvePoint& point) {
  const std::string saving = fmt::format("{:.1f}%", point.time_saved_percent);
  return point.low && point.high ? fmt::format("{} ({:.1f} to {:.1f})", saving, *point.low, *point.high)
                                 : saving;
}

std::vector<double> causal_speedups(const CausalSummary& causal, std::size_t most) {
  std::set<double> tried;
  for (const CausalTarget& target : causal.targets) {
    for (const CurvePoint& point : target.curve) tried.insert(point.speedup_percent);
  }
  if (tried.size() <= most) return {tried.begin(), tried.end()};
  std::set<double> chosen;
  for (double wanted = *tried.rbegin(); chosen.size() < most; wanted /= 2) {
    const auto nearest = std::min_element(tried.begin(), tried.end(), [&](double a, double b) {
      return std::abs(a - wanted) < std::abs(b - wanted);
    });
    chosen.insert(tried.extract(nearest));
  }
  return {chosen.begin(), chosen.end()};
}

const CurvePoint* causal_point_at(const Curve& curve, double speedup_percent) {
  const auto found = std::find_if(curve.begin(), curve.end(), [&](const CurvePoint& point) {
    return point.speedup_percent == speedup_percent;
  });
  return found == curve.end() ? nullptr : &*found;
}

std::vector<const CausalTarget*> causal_decoys(const CausalSummary& causal) {
  std::vector<const CausalTarget*> decoys;
  for (const CausalTarget& target : causal.targets) {
    if (target.decoy && !target.curve.empty()) decoys.push_back(&target);
  }
  std::stable_sort(decoys.begin(), decoys.end(),
                   [](const auto* a, const auto* b) { return a->share_percent > b->share_percent; });
  return decoys;
}

std::string causal_wait_sums(const CausalSummary& causal) {
  std::vector<std::string> kinds;
  kinds.reserve(causal.waits_by_kind.size());
  for (const WaitKindSummary& sum : causal.waits_by_kind)
    kinds.push_back(fmt::format("{} {:.1f}%", name_of(sum.kind), sum.share_percent));
  return join(kinds, ", ");
}

std::string code_place_text(const CodePlace& place) {
  return place.source ? fmt::format("{} ({})", place.symbol, short_source(place.source)) : place.symbol;
}

std::vector<Table> causal_tables(const CausalSummary& causal) {
  std::vector<Table> tables{throughput_table(causal), latency_table(causal), decoys_table(causal),
                            waits_table(causal)};
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

}  // namespace assay
