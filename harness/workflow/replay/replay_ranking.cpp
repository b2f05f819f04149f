// The part of a Replayer that repeats rankings: the same experiments, and a new ranking of their records.

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/workflow/replay/replay.hpp"

namespace assay {
namespace {

// From an index in the original's alternatives to one among those that it ranked.
std::map<std::int64_t, std::int64_t> ranked_indices(const Ranking& original) {
  std::map<std::int64_t, std::int64_t> indices;
  for (const RankingRow& row : original.ranking) indices[row.alternative];
  std::int64_t next = 0;
  for (auto& [before, now] : indices) now = next++;
  return indices;
}

// Absent if the case skips itself.
std::optional<Observations> repeat_experiment(Workspace& workspace, const CaseRequest& request) {
  try {
    CaseRun run(workspace, request);
    run.measure(std::nullopt);
    return run.finish();
  } catch (const CaseSkipped&) {
    return std::nullopt;
  }
}

}  // namespace

void Replayer::add(const Ranking& original, const std::vector<const CaseAudit*>& records) {
  if (original.ranking.size() < 2) throw Error("it has no two alternatives with a figure, and so no order");
  const auto indices = ranked_indices(original);
  PlannedRanking planned{original};
  for (const auto& [before, now] : indices) planned.alternatives.push_back(original.alternatives.at(before));
  std::vector<std::size_t> repeated;
  for (std::size_t i = 0; i < records.size(); ++i) {
    const RankingExperiment& each = original.experiments.at(i);
    if (each.ratio && each.baseline && indices.contains(*each.baseline) && indices.contains(each.candidate))
      repeated.push_back(i);
  }

  // An alternative has to be the same program in all of its experiments.
  ReplayPlacer trial(request_.hints, resolved(scratch_.path()));
  for (const std::size_t i : repeated) trial.place(*records[i]->observations);
  if (!trial.rebuilds().empty()) placer_.rebuild_all();

  for (const std::size_t i : repeated) {
    const RankingExperiment& before = original.experiments[i];
    PlannedCase& again = planned.experiments.emplace_back(plan(*records[i]));
    again.gave_bounds = before.verdict == Verdict::measured;
    again.request.ranking = RankedArms{.alternatives_sha256 = sha256_of_alternatives(planned.alternatives),
                                       .candidate = indices.at(before.candidate),
                                       .baseline = indices.at(*before.baseline),
                                       .top = original.top};
    auto& pairs = again.request.plan.pairs;
    if (!request_.pairs && original.scale == Scale::ratio) pairs = pairs_to_show_again(*before.ratio, *pairs);
    // A knock-out stopped as soon as its odds sufficed.
    if (!request_.pairs && original.top == 1 && !before.ratio->is_bounded()) *pairs *= 2;
  }
  rankings_.push_back(std::move(planned));
}

// As in the original, all builds that were linked from one seed match each other, in the order of their
// alternatives.
std::vector<LayoutRequest> Replayer::share_layouts() {
  std::map<std::int64_t, std::vector<LayoutRequest*>> by_seed;
  std::map<std::int64_t, std::multimap<std::int64_t, std::string>> builds;
  for (PlannedRanking& ranking : rankings_) {
    for (PlannedCase& planned : ranking.experiments) {
      CaseRequest& request = planned.request;
      if (!request.baseline || !request.baseline->layouts) continue;
      LayoutRequest& own = *request.baseline->layouts;
      by_seed[own.seed].push_back(&own);
      builds[own.seed].insert({{*request.ranking->baseline, own.builds.reference},
                               {request.ranking->candidate, own.builds.subject}});
    }
  }
  std::vector<LayoutRequest> shared;
  for (const auto& [seed, requests] : by_seed) {
    std::vector<std::string> variants;
    for (const auto& [alternative, build] : builds.at(seed)) {
      if (std::ranges::count(variants, build) == 0) variants.push_back(build);
    }
    const LayoutRequest& common = shared.emplace_back(new_layout_request_of_variants(variants, seed));
    for (LayoutRequest* own : requests) *own = {own->builds, seed, common.name, variants};
  }
  return shared;
}

ReplayedRanking Replayer::run_ranking(Workspace& workspace, PlannedRanking& planned) const {
  const OpenRun run = open_run(request_.out, new_run_id(), {});
  std::vector<std::pair<Observations, bool>> measured;
  std::vector<Reproduction> outcomes;
  for (PlannedCase& experiment : planned.experiments) {
    prepare(experiment);
    experiment.request.run_id = run.listing.run_id;
    auto observations =
        interrupt_signal() == 0 ? repeat_experiment(workspace, experiment.request) : std::nullopt;
    if (observations) measured.emplace_back(std::move(*observations), experiment.gave_bounds);
    if (!observations) outcomes.push_back(Reproduction::inconclusive);
  }
  if (measured.empty() && interrupt_signal() != 0) throw Interrupted{};
  if (measured.empty()) throw Error("every case of the ranking now skips itself");

  RunTally tally;
  std::vector<Evidence> records;
  for (auto& [observations, gave_bounds] : measured) {
    observations.identity.ranking->number = std::ssize(records);
    observations.identity.ranking->experiments = std::ssize(measured);
    const Evidence& evidence = records.emplace_back(store_evidence(observations, run.out));
    tally.add(evidence);
    if (gave_bounds) outcomes.push_back(evidence.record.replay->outcome);
  }
  const fs::path folder = records.front().folder.parent_path();
  Ranking ranking = store_ranking(planned.alternatives, records, folder);
  close_run(run, std::move(tally));
  RankingReproduction reproduction =
      judge_reproduction(planned.original, ranking, outcomes, request_.tolerance);
  return {{std::move(ranking), folder}, std::move(reproduction)};
}

}  // namespace assay
