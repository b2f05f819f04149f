#include "evidence/studies/history/measurement.hpp"

#include "evidence/archive/parallel.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/observation/versions.hpp"
#include "evidence/record/catalogue/catalogue.hpp"

namespace assay {
namespace {

std::optional<double> solo_median(const Record& record) {
  const auto& arm = record.main_arm();
  if (!arm) return std::nullopt;
  if (record.experiment()->is_of_wall_time() && arm->per_call) return arm->per_call->median_ns;
  return arm->metric_median;
}

// A check that kept the gate from trusting its ratio keeps a chain from trusting it too.
bool has_distrusted_ratio(const Record& record) {
  const Experiment& comparison = *record.comparison;
  if (forbids_pass(record.limitations)) return true;
  if (comparison.assessment != Verdict::inconclusive) return false;
  const Worsening worsening = worsening_of(comparison);
  if (worsening.value.at_most(worsening.limit) || worsening.value.above(worsening.limit)) return true;
  return comparison.pairing != Pairing::alternate &&
         std::any_of(record.limitations.begin(), record.limitations.end(),
                     [](const Limitation& row) { return traits_of(row.code).is_failed_check; });
}

std::optional<Unchained> obstacle_in_commits(const SourceFacts& identity) {
  // A baseline that Assay did not build may be of any commit.
  if (!identity.source_commit || !identity.baseline_commit || identity.baseline_dirty == true ||
      identity.baseline_up_to_date == false) {
    return Unchained::no_baseline_commit;
  }
  if (identity.source_commit == identity.baseline_commit && !identity.diff_sha256)
    return Unchained::same_commit;
  return std::nullopt;
}

std::optional<Unchained> obstacle_to_chaining(const Record& record) {
  const Experiment& comparison = *record.comparison;
  if (comparison.pairing == Pairing::unpaired) return Unchained::unpaired;
  if (const auto obstacle = obstacle_in_commits(record.identity)) return obstacle;
  if (!comparison.ratio || !step_of(*comparison.ratio)) return Unchained::no_interval;
  return has_distrusted_ratio(record) ? std::optional(Unchained::failed_check) : std::nullopt;
}

void add_step(const Record& record, Measurement& measurement) {
  const Experiment& comparison = *record.comparison;
  measurement.max_slowdown = record.accepted ? record.accepted->usual_max_slowdown : comparison.max_slowdown;
  if (record.accepted) measurement.point.accepted = static_cast<const Acceptance&>(*record.accepted);
  // Falling short of a claimed gain says nothing of a slowdown.
  measurement.is_caught = comparison.assessment == Verdict::regression &&
                          (!comparison.min_speedup || comparison.change == Change::slower);
  if (comparison.ratio && comparison.ratio->scale == Scale::ratio) {
    measurement.point.step = *comparison.ratio;
    // A gain stays in the sum, even if a wide pattern names its case: it makes up for other steps.
    measurement.is_accepted =
        record.accepted && !measurement.is_caught && worsening_of(comparison).value.estimate > 1;
  }
  measurement.point.unchained = obstacle_to_chaining(record);
  if (measurement.point.unchained) return;
  measurement.baseline_commit = record.identity.baseline_commit;
  measurement.step = step_of(*comparison.ratio);
}

std::vector<Measurement> read_document_of_history(const FileTree& files, const std::string& path,
                                                  bool is_suite) {
  if (!files.has(path)) throw Error("it is missing");
  const std::string text = files.read(path, kMaxDocumentBytes);
  if (!is_suite) {
    const Record record = record_from_json(json::parse(text));
    // A ranking's experiment is no step of any workload.
    return record.identity.ranking ? std::vector<Measurement>{}
                                   : std::vector{measurement_of(record, valid_utf8(path))};
  }
  if (!contains(text, "\"unaffected\"")) return {};  // its records say it all
  return measurements_of(suite_from_json(json::parse(text)), valid_utf8(path));
}

}  // namespace

Measurement measurement_of(const Record& record, std::string path) {
  Measurement measurement{record.workload.name, suite_case_of(record, "").observations_sha256,
                          record.identity.run_id};
  HistoryPoint& point = measurement.point;
  point.commit = record.identity.source_commit;
  point.diff_sha256 = record.identity.diff_sha256;
  point.record = std::move(path);
  point.measured_at = record.identity.started_at;
  point.verdict = record.verdict;
  if (record.host) point.machine = record.host->cpu + ", " + counted(record.host->usable_cores, "core");
  if (record.verdict == Verdict::failed || record.experiment() == nullptr) return measurement;

  measurement.metric = record.experiment()->metric;
  measurement.unit = record.experiment()->unit;
  measurement.higher_is_better = record.experiment()->higher_is_better;
  point.median = solo_median(record);
  if (record.comparison) add_step(record, measurement);
  return measurement;
}

std::vector<Measurement> measurements_of(const Suite& suite, const std::string& path) {
  if (!suite.reach) return {};
  const SourceFacts& source = suite.reach->source;
  const HistoryPoint point{.commit = source.source_commit,
                           .diff_sha256 = source.diff_sha256,
                           .record = path,
                           .measured_at = suite.reach->started_at,
                           .verdict = Verdict::pass,
                           .step = Estimate{1, 1, 1},
                           .unchained = obstacle_in_commits(source),
                           .unaffected = true};
  std::vector<Measurement> measurements;
  for (const UnaffectedRow& row : suite.unaffected_rows()) {
    const CaseGate& gate = row.gate;
    Measurement& measurement =
        measurements.emplace_back(Measurement{row.name, suite.reach->sha256, suite.run_id, point, gate.metric,
                                              gate.unit, gate.higher_is_better, gate.max_slowdown});
    if (point.unchained) continue;
    measurement.baseline_commit = source.baseline_commit;
    measurement.step = ChainedChange{};
  }
  return measurements;
}

void read_measurements(const Collection& collection, Measurements& measurements) {
  const std::size_t records = collection.records.size();
  std::vector<std::vector<Measurement>> read(records + collection.suites.size());
  std::vector<std::string> problems(read.size());
  for_each_index_in_parallel(read.size(), [&](std::size_t index) {
    const std::string& path =
        index < records ? collection.records[index] : collection.suites[index - records];
    try {
      read[index] = read_document_of_history(*collection.files, path, index >= records);
    } catch (const NewerEvidence& error) {
      // Left out, the newest steps would be missing from a history that looks whole.
      throw Error("{}: {}", collection.location(path), printable(error.what()));
    } catch (const Error& error) {
      problems[index] = fmt::format("{}: {}", collection.location(path), printable(error.what()));
    }
  });
  for (std::size_t index = 0; index < read.size(); ++index) {
    std::ranges::move(read[index], std::back_inserter(measurements.read));
    if (!problems[index].empty()) measurements.unreadable.push_back(std::move(problems[index]));
  }
}

}  // namespace assay
