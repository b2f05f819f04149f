#include "harness/workflow/rank/ranking_run.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/stats/random.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"
#include "harness/guest/wire/clock.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/workflow/rank/paired_workload.hpp"

namespace assay {
namespace {

Seconds usual_time_of_ranking(const Plan& plan, std::size_t alternatives) {
  constexpr Seconds kForEach{3};
  constexpr Seconds kMostUsual{60};
  if (plan.precision) return kLongestTime;
  return std::clamp(kForEach * static_cast<double>(alternatives), kUsualTime, kMostUsual);
}

// Looking at an experiment takes longer with every pair. And a command that has not run for a while starts
// with cold caches, which would favour one that is in many experiments if each sitting were a single quick
// pair.
Seconds length_of_sitting(const CaseRun& run) {
  constexpr Seconds kShortestOfCommands{0.04};
  constexpr double kPartOfSpent = 1.0 / 16;
  const bool is_command = run.so_far().workload.kind == WorkloadKind::command;
  return std::max(run.time_spent() * kPartOfSpent, is_command ? kShortestOfCommands : Seconds{});
}

Plan plan_of_experiment(Plan plan, std::size_t number) {
  constexpr int kBitsBeyondSeed = 11;
  if (number > 0)
    plan.seed = static_cast<std::int64_t>(stats::splitmix64(plan.seed, number) >> kBitsBeyondSeed);
  plan.max_slowdown = 0;
  plan.precision.reset();
  plan.profile = plan.metric.needs_heap_profile() ? ProfileKind::heap : ProfileKind::none;
  return plan;
}

}  // namespace

RankingRun::RankingRun(Workspace& workspace, const RankRequest& request,
                       const std::vector<AlternativeFacts>& alternatives)
    : workspace_(workspace),
      request_(request),
      alternatives_(alternatives),
      goals_(goals_of(alternatives, request.shared.plan, request.top)),
      common_arms_{.alternatives_sha256 = sha256_of_alternatives(alternatives),
                   .top = request.top,
                   .precision = request.shared.plan.precision},
      running_(alternatives.size(), true) {
  cpu_before_ns_ = own_cpu_ns();
}

RankingRun::Begun& RankingRun::begin(std::optional<std::size_t> baseline, std::size_t candidate) {
  const auto began_at = Clock::now();
  const Alternative& own = request_.alternatives[candidate];
  CaseRequest request = request_.shared;
  request.plan = plan_of_experiment(request.plan, begun_.size());
  request.ranking = common_arms_;
  request.ranking->candidate = candidate;
  if (!request.notes.keeps_anything()) request.notes = RunNotes(notes_folder_.path());
  if (baseline) {
    request.workload = paired_workload(request_.alternatives[*baseline].workload, own.workload);
    request.workload.name = alternatives_[candidate].name + " against " + alternatives_[*baseline].name;
    request.ranking->baseline = *baseline;
    request.suite_size = suite_size_of_experiment(alternatives_.size(), request_.top, comparisons_++);
  } else {
    request.workload = own.workload;
    request.workload.name = alternatives_[candidate].name;
    request.plan.pairing.reset();
  }
  if (request_.complete_experiment && !own.failure) {
    line_.clear();  // it may say what it builds
    request_.complete_experiment(baseline, candidate, request);
  }
  Begun& begun = begun_.emplace_back(workspace_, std::move(request));
  not_measuring_ += Clock::now() - began_at;
  return begun;
}

void RankingRun::drop_out(std::size_t alternative) {
  running_[alternative] = false;
  for (Begun& each : begun_) {
    if (each.bout && (each.bout->baseline == alternative || each.bout->candidate == alternative))
      each.bout.reset();
  }
}

// An experiment that does not even begin leaves no record.
void RankingRun::attend(Begun& begun, const std::function<void()>& measure_it) {
  const auto discard = [&] { begun_.remove_if([&](const Begun& each) { return &each == &begun; }); };
  const auto began_at = Clock::now();
  const Seconds before = begun.run.time_spent();
  const RankedArms arms = begun.arms;
  try {
    measure_it();
  } catch (const CaseSkipped& skipped) {
    discard();
    return drop_out(skipped.arm == Arm::reference ? arms.baseline.value_or(arms.candidate) : arms.candidate);
  } catch (const Error&) {
    workspace_.stop_arms();
    if (!begun.bout) discard();
    throw;
  }
  not_measuring_ += Seconds(Clock::now() - began_at) - (begun.run.time_spent() - before);
  const Observations& so_far = begun.run.so_far();
  if (so_far.failure) drop_out(alternative_at_fault(arms, so_far.workload, *so_far.failure));
  load_.sample(own_cpu_ns());
}

void RankingRun::take_further(Matchup matchup) {
  if (!running_[matchup.baseline] || !running_[matchup.candidate]) return;
  const auto found = std::ranges::find_if(
      begun_, [&](const Begun& each) { return each.bout && each.bout->matchup() == matchup; });
  Begun& begun = found != begun_.end() ? *found : begin(matchup.baseline, matchup.candidate);
  std::optional<bool> can_go_on;
  attend(begun, [&] {
    const Plan& plan = request_.shared.plan;
    const Seconds left = plan.time_s && !plan.pairs ? Seconds(*plan.time_s) - spent() : kLongestTime;
    const Seconds length = std::min(length_of_sitting(begun.run), left);
    const Restarts restarts = plan.pairs ? Restarts::unchecked : restarts_in(matchup, bouts());
    const auto began_at = Clock::now();
    can_go_on = begun.run.measure_while([&] { return Clock::now() - began_at < length; }, restarts);
  });
  if (!can_go_on || begun.run.so_far().failure) return;
  begun.bout = bout_of(begun.run.so_far(), *can_go_on);
  begun.bout->calls_differ = begun.run.arms_whose_calls_differ();
}

Aim RankingRun::aim() const {
  const Plan& plan = request_.shared.plan;
  if (plan.pairs) return Aim::goals;
  if (plan.time_s) return spent() < Seconds(*plan.time_s) ? Aim::goals : Aim::first_pairs;
  if (spent() < usual_time_of_ranking(plan, alternatives_.size())) return Aim::goals;
  return spent() < kLongestTime ? Aim::intervals : Aim::places;
}

std::vector<Bout> RankingRun::bouts() const {
  std::vector<Bout> all;
  for (const Begun& each : begun_) {
    if (each.bout) all.push_back(*each.bout);
  }
  return all;
}

void RankingRun::show_progress(std::size_t open_experiments) {
  if (aim() == Aim::intervals &&
      spent() > usual_time_of_ranking(request_.shared.plan, alternatives_.size()) * 1.1 &&
      !std::exchange(has_announced_extension_, true)) {
    line_.clear();
    announce(
        "pairs are slow, so this goes on until every alternative has an interval. --time sets a limit, and "
        "Ctrl-C keeps what was measured");
  }
  if (!line_.is_due()) return;
  std::int64_t pairs = 0;
  for (const Begun& each : begun_) pairs += each.bout ? each.bout->pairs : 0;
  line_.show(fmt::format("ranking {}: {:.1f} s, {}, {} going on",
                         counted(std::ssize(alternatives_), "alternative"), spent().count(),
                         counted(pairs, "pair"),
                         counted(static_cast<std::int64_t>(open_experiments), "experiment")));
}

void RankingRun::announce_left_out() {
  std::vector<bool> has_run(running_.size());
  for (const Bout& bout : bouts()) has_run[bout.baseline] = has_run[bout.candidate] = true;
  const auto reached = std::ranges::count(has_run, true);
  const auto all = std::ranges::count(running_, true);
  if (reached == all || reached == 0) return;
  line_.clear();
  announce(
      fmt::format("--time ran out after {} of {} alternatives. A first pair of each needs about {:.0f} s",
                  reached, all, std::ceil(spent().count() * (all - 1) / (reached - 1))));
}

// With no one left to meet, it still gets its time.
void RankingRun::measure_survivor() {
  constexpr Seconds kLongestAlone{3};
  const auto survivor = std::ranges::find(running_, true) - running_.begin();
  line_.clear();
  Begun& begun = begin(std::nullopt, survivor);
  const Seconds time =
      std::min(kLongestAlone, Seconds(request_.shared.plan.time_s.value_or(kLongestAlone.count())));
  attend(begun, [&] { begun.run.measure(time); });
}

void RankingRun::measure() {
  for (std::size_t each = 0; each < running_.size(); ++each) {
    const auto& failure = request_.alternatives[each].failure;
    if (!failure) continue;
    begin(std::nullopt, each).run.fail({*failure, Arm::reference});
    drop_out(each);
  }
  for (;;) {
    if (interrupt_signal() != 0) return;
    const Aim current = aim();
    const std::vector<Matchup> round = next_round(goals_, current, running_, bouts());
    if (round.empty()) break;
    for (const Matchup matchup : round) {
      if (interrupt_signal() != 0 || aim() != current) break;
      show_progress(round.size());
      take_further(matchup);
    }
  }
  if (std::ranges::count(running_, true) == 1) {
    measure_survivor();
  } else {
    announce_left_out();
  }
  ending_ = aim() == Aim::goals ? Ending::decided : Ending::time_up;
}

bool RankingRun::has_measured_anything() const {
  return std::ranges::any_of(begun_, [](const Begun& each) {
    const Observations& so_far = each.run.so_far();
    return so_far.failure || (so_far.experiment() != nullptr && !so_far.experiment()->pairs.empty());
  });
}

std::int64_t RankingRun::own_cpu_ns() const {
  std::int64_t total = read_clock(CLOCK_PROCESS_CPUTIME_ID) + children_cpu_ns() - cpu_before_ns_;
  for (const Begun& each : begun_) total += each.run.workload_cpu_ns();
  return total;
}

void RankingRun::finish(const std::function<void(const Observations&)>& keep) {
  line_.clear();
  HostFacts load;
  load_.finish(load, own_cpu_ns());
  const std::int64_t experiments = std::ssize(begun_);
  for (std::int64_t number = 0; number < experiments; ++number) {
    Observations observations = begun_.front().run.finish();
    begun_.pop_front();
    observations.identity.ranking->number = number;
    observations.identity.ranking->experiments = experiments;
    if (auto& log = observations.comparison) {
      if (log->ending == Ending::time_up) log->ending = ending_;  // it was paused
      HostFacts& host = *observations.host;
      host.utilisation_percent = load.utilisation_percent;
      host.other_load_percent = load.other_load_percent;
      host.steal_percent = load.steal_percent;
      host.throttled_ms = load.throttled_ms;
    }
    keep(observations);
  }
}

}  // namespace assay
