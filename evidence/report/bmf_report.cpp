// Bencher Metric Format: for each benchmark's name, for each measure, a value and optional bounds.

#include <ostream>

#include "evidence/base/error.hpp"
#include "evidence/report/report.hpp"

namespace assay {
namespace {

json::Object bencher_metric(const Estimate& value) {
  json::Object metric{{"value", value.estimate}};
  if (value.low) metric.emplace_back("lower_value", *value.low);
  if (value.high) metric.emplace_back("upper_value", *value.high);
  return metric;
}

// `latency` and `throughput` are Bencher's own measures, in nanoseconds and operations a second.
void add_arm_measures(const ArmSummary& arm, json::Object& measures) {
  if (const auto& calls = arm.per_call) {
    measures.emplace_back("latency", bencher_metric({calls->median_ns, calls->min_ns, calls->max_ns}));
  }
  if (const auto items = arm.values.find("counter:items_per_second"); items != arm.values.end()) {
    measures.emplace_back("throughput", bencher_metric({items->second}));
  }
  if (arm.peak_rss_bytes) measures.emplace_back("peak-rss-bytes", bencher_metric({*arm.peak_rss_bytes}));
}

json::Object bencher_measures(const Record& record) {
  json::Object measures;
  if (record.experiment() == nullptr || record.verdict == Verdict::failed) return measures;
  if (record.main_arm()) {
    add_arm_measures(*record.main_arm(), measures);
  } else if (record.imported && record.imported->main.mean_ns) {
    measures.emplace_back("latency", bencher_metric({*record.imported->main.mean_ns}));
  }
  if (record.comparison && record.comparison->ratio && record.comparison->ratio->scale == Scale::ratio) {
    measures.emplace_back("ratio-to-baseline", bencher_metric(*record.comparison->ratio));
  }
  return measures;
}

// The band of a row's value is relative to the best, so it is no bound for a figure by itself.
json::Object bencher_measures(const Ranking& ranking, const RankingRow& row) {
  const bool is_latency = ranking.metric == kWallTime;
  json::Object measures{{is_latency ? "latency" : "value", bencher_metric({row.value.estimate})}};
  if (ranking.scale == Scale::ratio) measures.emplace_back("ratio-to-best", bencher_metric(row.ratio));
  return measures;
}

}  // namespace

void write_bmf_report(const Report& report, const ReportOptions& /*options*/, std::ostream& out) {
  std::map<std::string, json::Object> benchmarks;
  for (const auto& evidence : report.cases) {
    json::Object measures = bencher_measures(evidence.record);
    if (!measures.empty()) benchmarks.emplace(evidence.record.workload.name, std::move(measures));
  }
  for (const ReportedRanking& each : report.rankings) {
    for (const RankingRow& row : each.ranking.ranking)
      benchmarks.emplace(row.name, bencher_measures(each.ranking, row));
  }
  if (benchmarks.empty() && report.unaffected.empty())
    throw Error("no case measured anything that Bencher could track");
  out << json::write(json::Object(benchmarks.begin(), benchmarks.end()));
}

}  // namespace assay
