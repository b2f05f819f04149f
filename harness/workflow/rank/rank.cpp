#include "harness/workflow/rank/rank.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/workflow/rank/paired_workload.hpp"
#include "harness/workflow/rank/ranking_run.hpp"

namespace assay {
namespace {

// All that can be refused before anything runs.
void check_ranking_request(const RankRequest& request) {
  const std::size_t count = request.alternatives.size();
  if (count < 2 || count > kMostAlternatives)
    throw Error("a ranking takes from 2 to {} alternatives, and this has {}", kMostAlternatives, count);
  const WorkloadFacts* first = nullptr;
  for (const Alternative& each : request.alternatives) {
    if (each.failure) continue;
    check_plan(request.shared.plan, each.workload);
    if (first != nullptr) paired_workload(*first, each.workload);
    if (first == nullptr) first = &each.workload;
    for (const HashedFile& input : each.workload.main.inputs) {
      if (!request.complete_experiment && !fs::is_regular_file(input.path))
        throw Error("the input {} is not a file", printable(input.path));
    }
  }
}

// Redacted, and with a number after a name that an earlier one has.
std::vector<AlternativeFacts> facts_to_store(const RankRequest& request) {
  CaseRequest first = request.shared;
  first.workload = request.alternatives[0].workload;
  Redaction redaction = redaction_of(first);
  for (const Alternative& each : request.alternatives) add_secrets_of(each.workload, redaction);

  std::vector<AlternativeFacts> stored;
  std::set<std::string> names;
  for (const Alternative& each : request.alternatives) {
    AlternativeFacts& facts = stored.emplace_back(each.facts);
    const std::string name = valid_utf8(record_name(facts.name, redaction));
    std::string mark;
    for (int copy = 2; !names.insert(name + mark).second; ++copy) mark = fmt::format(" #{}", copy);
    facts.name = name + mark;
    if (facts.series) facts.series = valid_utf8(record_name(*facts.series, redaction)) + mark;
    if (!facts.parameters) continue;
    for (ParameterValue& parameter : *facts.parameters) {
      parameter.name = valid_utf8(record_name(parameter.name, redaction));
      parameter.value = valid_utf8(record_name(parameter.value, redaction));
    }
  }
  return stored;
}

}  // namespace

Ranking store_ranking(std::vector<AlternativeFacts> alternatives, const std::vector<Evidence>& records,
                      const fs::path& run_folder) {
  std::vector<RankedRecord> ranked;
  ranked.reserve(records.size());
  for (const Evidence& each : records)
    ranked.push_back({&each.record, each.folder.filename(), &each.observations});
  Ranking ranking = make_ranking(std::move(alternatives), std::move(ranked));
  write_file_atomically(run_folder / kRankingFile, json::write(to_json(ranking)));
  return ranking;
}

RankResult run_ranking(Workspace& workspace, const RankRequest& asked) {
  check_ranking_request(asked);
  RankRequest request = asked;
  request.shared.run_id = new_run_id();
  const std::vector<AlternativeFacts> alternatives = facts_to_store(request);

  RankResult result{.folder = request.out / safe_folder_name(request.shared.run_id)};
  const OpenRun run = open_run(request.out, request.shared.run_id, {});
  RankingRun experiments(workspace, request, alternatives);
  try {
    experiments.measure();
  } catch (const Interrupted&) {
    // As when the completer was building.
  } catch (const Error& error) {
    if (!experiments.has_measured_anything()) throw;
    result.refusal = error.what();
  }
  if (!experiments.has_measured_anything()) {
    if (interrupt_signal() != 0) throw Interrupted{};
    throw Error("there is nothing to rank: every alternative skipped itself");
  }

  announce_run(run);
  RunTally tally;
  std::vector<Evidence> records;
  experiments.finish([&](const Observations& observations) {
    tally.add(records.emplace_back(store_evidence(observations, request.out)));
  });
  result.ranking = store_ranking(alternatives, records, result.folder);
  close_run(run, std::move(tally));
  return result;
}

}  // namespace assay
