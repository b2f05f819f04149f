#include "harness/runner/pacer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "evidence/gate/budget.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/overhead.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/precision.hpp"
#include "evidence/gate/ranked_experiment.hpp"
#include "evidence/gate/ratio.hpp"
#include "evidence/gate/slow_mode.hpp"
#include "evidence/gate/solo_witness.hpp"
#include "evidence/gate/undecided.hpp"
#include "evidence/gate/validity.hpp"
#include "evidence/stats/betting.hpp"
#include "harness/runner/layout_rota.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {
namespace {

constexpr std::size_t kPairsPerCheck = 8;
constexpr std::size_t kMostPairs = 20'000;  // bounds the size of the evidence
constexpr Seconds kTimeWorthAnAnswer{30};

bool all_have(const std::vector<BudgetResult>& budgets, auto holds) {
  return std::all_of(budgets.begin(), budgets.end(),
                     [&](const BudgetResult& each) { return holds(each.assessment); });
}

// With nothing to gate or profile, a case is done once its time is known to about 1%.
bool time_is_known(const Observations& observations) {
  constexpr double kWidest = 1.02;
  stats::Values times;
  for (const Process* process : solo_processes(observations.experiment()->pairs, Arm::reference)) {
    times.push_back(*metric_value(*process, wall_time_metric(), Pairing::alternate));
  }
  if (times.empty()) return false;
  const Estimate median = stats::quantile_interval(times, 0.5, {});
  return median.low && median.at_most(*median.low * kWidest);
}

// A gate passes as soon as a slowdown is ruled out, which may be just before a gain shows.
bool gain_is_likely(const Experiment& comparison) {
  if (comparison.assessment != Verdict::pass || comparison.ratio->scale != Scale::ratio) return false;
  const Worsening worsening = worsening_of(comparison);
  const double gain = worsening.none - worsening.value.estimate;
  return comparison.change == Change::faster ||
         (gain > comparison.max_slowdown && gain > *worsening.value.high - worsening.none);
}

bool precision_is_within_reach(const Experiment& experiment) {
  const Seconds spent(experiment.duration_s);
  const auto more_s = more_time_for_precision(experiment);
  return spent < kTimeWorthAnAnswer || (more_s && spent + Seconds(*more_s) < kLongestTime);
}

}  // namespace

void begin_log_anew(Loops loops, const Plan& plan, ExperimentLog& log) {
  if (log.timing != Timing::process) log.loops = loops;
  log.warmups.clear();
  log.pairs = std::exchange(log.unbroken_checks, std::nullopt).value_or(std::vector<Pair>{});
  std::erase_if(log.pairs, [&](const Pair& check) { return plan.pairs || is_solo(check.pairing); });
  log.fell_back_after.reset();
}

Pacer::Pacer(const Observations& observations)
    : observations_(observations),
      log_(*observations.experiment()),
      pairing_(choose_pairing(observations, kNewestEdition).pairing),
      may_fall_back_(choose_pairing(observations, kNewestEdition).may_fall_back),
      fewest_pairs_(fewest_pairs(observations, kNewestEdition)) {
  if (log_.loops == Loops::restarted)
    pairing_of_checks_ = pairing_of_unbroken_checks(observations, kNewestEdition);
}

void Pacer::count_new_pairs() {
  const bool has_one_arm = observations_.profiling_failure ||
                           (!observations_.comparison && observations_.plan.profile == ProfileKind::none);
  if (has_one_arm) pairing_ = Pairing::alternate;
  for (; counted_ < log_.pairs.size(); ++counted_)
    ++counts_[static_cast<std::size_t>(log_.pairs[counted_].pairing)];
}

// Looking is valid at any moment, but takes longer with every pair.
bool Pacer::is_look_due() {
  constexpr std::size_t kLooksPerDoubling = 24;
  if (counted_ < next_look_) return false;
  next_look_ = counted_ + 1 + counted_ / kLooksPerDoubling;
  return true;
}

std::optional<FallBack> Pacer::look() {
  if (last_look_ == counted_) return std::nullopt;
  last_look_ = counted_;
  is_invalid_ = validity_problem(observations_, kNewestEdition, pairing_).has_value();
  if (!is_invalid_ || !may_fall_back_) {
    assess();
    return std::nullopt;
  }
  pairing_ = Pairing::alternate;
  may_fall_back_ = is_invalid_ = false;

  has_just_fallen_back_ = true;  // assessing has to wait until the log says so
  return FallBack{};
}

void Pacer::assess() {
  standing_ = assess_experiment(observations_, kNewestEdition);
  if (!standing_.ratio || !standing_.ratio->is_bounded())
    fewest_pairs_ = fewest_pairs(observations_, kNewestEdition);
  budgets_ = assess_budgets(observations_, kNewestEdition);
  loop_check_ = check_loops(observations_, kNewestEdition, standing_);
  checks_at_last_look_ = checks();
  const Verdict verdict = observations_.comparison && standing_.ratio
                              ? verdict_of_interval(standing_, kNewestEdition)
                              : Verdict::inconclusive;
  const SoloWitness witness = hear_solo_pairs(observations_, kNewestEdition, pairing_);
  awaits_solo_pairs_ =
      !is_invalid_ && (verdict == Verdict::inconclusive ? witness.disputes : !witness.backs(verdict));
  verdict_is_near_ = observations_.comparison && verdict_is_near();
  // More time does not mend a failed check, and a gain that is not shown hides no slowdown: it fails anyway.
  const bool may_worry = observations_.comparison && !is_invalid_ && !observations_.plan.min_speedup;
  is_worrying_ =
      is_worrying_undecided(observations_, kNewestEdition, may_worry ? &standing_ : nullptr, budgets_);
  time_is_known_ = !standing_.ratio && !observations_.comparison && time_is_known(observations_);
}

// Blind hooks and regions that are never entered stay that way, however long it measures.
bool Pacer::lacks_heap_figures() const {
  constexpr std::int64_t kPairsToTry = 5;
  if (pairs() < kPairsToTry || !observations_.plan.gates_on(MetricKind::heap)) return false;
  if (observations_.comparison && !standing_.ratio) return true;
  return std::any_of(budgets_.begin(), budgets_.end(), [](const BudgetResult& each) { return !each.value; });
}

bool Pacer::has_verdict(bool profile_has_enough) const {
  if (pairs_of(Pairing::alternate) >= 2 * fewest_pairs_ &&
      std::ranges::any_of(budgets_, &BudgetResult::needs_single_calls))
    return true;
  const bool budget_exceeded =
      !all_have(budgets_, [](Verdict verdict) { return verdict != Verdict::regression; });
  const bool budgets_hold = all_have(budgets_, [](Verdict verdict) { return verdict == Verdict::pass; });
  if (observations_.comparison) {
    if (budget_exceeded) return true;
    // Arms that lie wholly apart give a verdict early, but a wide interval.
    if (standing_.assessment == Verdict::regression)
      return standing_.ratio->method != kSeparationMethod || Seconds(log_.duration_ns / 1e9) >= kUsualTime;
    // More pairs cannot mend a pairing that the user insisted on.
    if (is_invalid_ && pairs() >= 2 * fewest_pairs_) return true;
    return budgets_hold && standing_.assessment == Verdict::pass && has_seen_enough_processes();
  }
  if (!budget_exceeded && !(budgets_hold && (budgets_.empty() || has_seen_enough_processes()))) return false;
  if (standing_.ratio && !observations_.profiling_failure)
    return profile_has_enough && standing_.assessment == Verdict::measured &&
           (!has_overhead_pairs() || is_well_known(standing_.ratio, kNewestEdition));
  return !budgets_.empty() || time_is_known_ || observations_.plan.precision ||
         observations_.profiling_failure;
}

// A case passes on fewer pairs than it takes to show a gain among all the cases of its suite.
bool Pacer::gain_awaits_suite() const {
  if (standing_.assessment != Verdict::pass || standing_.change == Change::faster) return false;
  const Worsening worsening = worsening_of(standing_);
  return worsening.value.below(worsening.none) && pairs() < 2 * fewest_pairs_;
}

// Whoever names a time and gets a gain wants its size. Without one, a gate ends at its verdict. A long time
// is often meant only as a limit, which one gain in shared code must not use up in every case.
bool Pacer::interval_is_too_wide() const {
  constexpr double kWidthOfKnownGain = 0.01;  // as a part of the baseline's time
  if (is_invalid_) return false;
  if (gain_awaits_suite()) return true;
  if (observations_.plan.precision) return !standing_.precision || lacks_precision(standing_);
  if (!observations_.plan.time_s || !observations_.comparison || !gain_is_likely(standing_)) return false;
  const Estimate worsening = worsening_of(standing_).value;
  return Seconds(log_.duration_ns / 1e9) < kTimeWorthAnAnswer &&
         (!worsening.is_bounded() || *worsening.high - *worsening.low > kWidthOfKnownGain);
}

bool Pacer::is_decided(bool profile_has_enough) const {
  return lacks_heap_figures() || (has_verdict(profile_has_enough) && !interval_is_too_wide());
}

// A hiccup of the machine reads as a slow mode, until enough pairs have shown it to be rare.
bool Pacer::verdict_is_near() const {
  if (is_invalid_ || !standing_.ratio || standing_.assessment != Verdict::inconclusive) return false;
  if (verdict_of_interval(standing_, kNewestEdition) == Verdict::pass)
    return open_slow_mode(observations_, kNewestEdition, standing_).has_value();
  return standing_.more_time_to_decide_s && Seconds(*standing_.more_time_to_decide_s) <= kTimeWorthAnAnswer;
}

bool Pacer::needs_more_time() const {
  if (pairs() < fewest_pairs_) return true;
  if (has_overhead_pairs() && overhead_pairs_need_more_time()) return true;
  if (!is_invalid_ && lacks_precision(standing_) && precision_is_within_reach(standing_)) return true;
  // Unbroken loops fit few pairs into the usual time, and the fewest give only a wide interval.
  constexpr double kUsualTimeOfUnbrokenNs = 45e9;
  const bool is_gate = observations_.comparison || !budgets_.empty();
  const std::int64_t gated_pairs = has_overhead_pairs() ? pairs_of(Pairing::alternate) : pairs();
  if (is_gate && log_.loops == Loops::unbroken && gated_pairs < 3 * fewest_pairs_ &&
      log_.duration_ns < kUsualTimeOfUnbrokenNs)
    return true;
  // Where processes differ much, the checks use up the usual time.
  if (observations_.comparison && Seconds(log_.duration_ns / 1e9) < kTimeWorthAnAnswer &&
      (checks() > 1 || awaits_solo_pairs_ || verdict_awaits_check() || verdict_is_near_))
    return true;
  return is_worrying_;
}

bool Pacer::has_seen_enough_processes() const {
  const bool is_counted =
      observations_.plan.gates_on(MetricKind::instructions) || observations_.plan.gates_on(MetricKind::heap);
  return log_.timing != Timing::process || is_counted ||
         has_run_often_enough(pairs_of(has_overhead_pairs() ? Pairing::alternate : pairing_),
                              Seconds(log_.duration_ns / 1e9));
}

std::size_t Pacer::checks() const { return log_.unbroken_checks ? log_.unbroken_checks->size() : 0; }

// The first check comes early, so that little is lost if it refutes. Restarted pairs in between follow the
// machine's speed. A check is held against its own layout, which takes two pairs in each to know.
bool Pacer::check_is_due(bool before_ending) const {
  constexpr std::size_t kFewestBeforeCheck = 5;
  constexpr double kLongestBeforeCheckNs = 3e9;
  const bool awaits_layouts =
      log_.layouts && pairs() < 2 * kFirstLayouts && log_.duration_ns < kLongestBeforeCheckNs;
  if (!pairing_of_checks_ || loop_check_.agrees || checks() >= kNewestEdition.loops.checks_to_settle)
    return false;
  if (is_vouched_for_ && checks() == 0) return false;
  const std::size_t first = log_.layouts && checks() > 0 ? 2 * kFirstLayouts : kFewestBeforeCheck;
  return before_ending || (!awaits_layouts && counted_ >= first + checks() * kPairsPerCheck);
}

// Near the tolerance, or where processes differ much, loops that agree do not yet back the interval's
// verdict.
bool Pacer::verdict_awaits_check() const {
  if (!pairing_of_checks_ || !observations_.comparison || !standing_.ratio) return false;
  return !loop_check_.backs(verdict_of_interval(standing_, kNewestEdition));
}

bool Pacer::follows(Pairing pairing) const {
  return !log_.pairs.empty() && log_.pairs.back().pairing == pairing;
}

bool Pacer::solo_pair_is_due() const {
  constexpr std::int64_t kFinePairsPerSoloPair = 8;
  if (ranking_needs_solo_pair(observations_, kNewestEdition, pairing_)) return true;
  return pairs() >= kFinePairsPerSoloPair / 2 + pairs_of(Pairing::alternate) * kFinePairsPerSoloPair;
}

bool Pacer::has_overhead_pairs() const { return !is_solo(pairing_) && pairs_overhead_apart(observations_); }

bool Pacer::budgets_are_decided() const {
  return all_have(budgets_, [](Verdict verdict) { return verdict != Verdict::inconclusive; });
}

// They take at most every other place, and only until the overhead is well known. An open budget comes first.
bool Pacer::overhead_pair_is_due() const {
  if (pairs() >= pairs_of(Pairing::alternate) || is_well_known(standing_.ratio, kNewestEdition)) return false;
  return pairs() < fewest_pairs_ || budgets_are_decided();
}

// An open budget gets back the time that they took. An interval narrows with the square root of the pairs.
bool Pacer::overhead_pairs_need_more_time() const {
  const Seconds spent(log_.duration_ns / 1e9);
  if (!budgets_are_decided()) return spent < 2 * kUsualTime;
  const double margin = relative_margin(standing_.ratio, kNewestEdition).value_or(0);
  return margin > 1 && spent * margin * margin < kTimeWorthAnAnswer;
}

NextPair Pacer::routine_pair() const {
  if (is_solo(pairing_)) return {};
  if (has_overhead_pairs()) return {overhead_pair_is_due() ? pairing_ : Pairing::alternate};
  // The checks compare a solo pair with the fine one before it.
  if (awaits_solo_pairs_ &&
      (follows(pairing_) || has_enough_solo_pairs(observations_, kNewestEdition, pairing_)))
    return {};
  const bool only_budgets_are_open =
      observations_.comparison && standing_.assessment == Verdict::pass && !interval_is_too_wide();
  return {solo_pair_is_due() || only_budgets_are_open ? Pairing::alternate : pairing_,
          driver_of(pairing_).usual_length};
}

// Every experiment needs a solo pair for its absolute figures. A verdict also has to survive a look for what
// paired processes hide.
std::optional<NextPair> Pacer::owed_pair(Verdict verdict) const {
  const bool lacks_solo_pairs =
      (verdict == Verdict::pass && !has_enough_solo_pairs(observations_, kNewestEdition, pairing_)) ||
      ((verdict == Verdict::pass || verdict == Verdict::regression) && !is_invalid_ &&
       solo_ratio_is_in_doubt(observations_, kNewestEdition, pairing_));
  if (pairs_of(Pairing::alternate) > 0 && !lacks_solo_pairs) return std::nullopt;
  return NextPair{follows(Pairing::alternate) ? pairing_ : Pairing::alternate,
                  driver_of(pairing_).usual_length};
}

Decision Pacer::next_of_fixed(std::int64_t wanted) {
  if (pairs() >= wanted) {
    if (const auto fall_back = look()) return *fall_back;
    if (loop_check_.refutes) return AbandonRestarts{};
    if (const auto owed = owed_pair(Verdict::inconclusive)) return *owed;
    // Beyond that many, alternating would have been cheaper.
    if (awaits_solo_pairs_ && pairs_of(Pairing::alternate) < wanted) return NextPair{};
    constexpr std::size_t kMostChecks = 8;
    if (check_is_due(true) || (verdict_awaits_check() && checks() < kMostChecks))
      return CheckUnbroken{*pairing_of_checks_};
    return Ending::pairs_done;
  }
  NextPair next = routine_pair();
  if (is_solo(pairing_)) return next;
  // The same checks as before any pass, fitted in between the pairs that were asked for.
  const bool is_near_end =
      wanted - pairs() <= static_cast<std::int64_t>(kNewestEdition.checks.solo_pairs_to_condemn);
  const bool solo_is_due =
      solo_pair_is_due() || (is_near_end && follows(pairing_) &&
                             (!has_enough_solo_pairs(observations_, kNewestEdition, pairing_) ||
                              solo_ratio_is_in_doubt(observations_, kNewestEdition, pairing_)));
  next.pairing = solo_is_due ? Pairing::alternate : pairing_;

  return next;
}

bool Pacer::is_out_of_time(std::optional<Seconds> time) const {
  const Seconds spent{log_.duration_ns / 1e9};
  const bool is_late = pairs() > 0 && (spent >= time.value_or(kUsualTime) || counted_ >= kMostPairs);
  const bool is_extended = !time && spent < kLongestTime && counted_ < kMostPairs && needs_more_time();
  return is_late && !is_extended;
}

Decision Pacer::next_of_timed(std::optional<Seconds> time, bool profile_has_enough) {
  const bool time_is_up = std::exchange(was_out_of_time_, std::nullopt).value_or(is_out_of_time(time));
  if (!time_is_up && checks() > 0 && verdict_awaits_check() && checks() * kPairsPerCheck < counted_)
    return CheckUnbroken{*pairing_of_checks_};
  if (!time_is_up && !is_decided(profile_has_enough)) return routine_pair();
  if (const auto fall_back = look()) {  // never stop on a stale look
    was_out_of_time_ = time_is_up;
    return *fall_back;
  }
  const bool decided = is_decided(profile_has_enough);
  if (!decided && !time_is_up) return routine_pair();
  if (loop_check_.refutes) return AbandonRestarts{};
  if (check_is_due(true)) return CheckUnbroken{*pairing_of_checks_};
  if (const auto owed = owed_pair(standing_.assessment)) return *owed;
  return decided ? Ending::decided : Ending::time_up;
}

Decision Pacer::next(const Allowance& allowance, bool profile_has_enough) {
  is_vouched_for_ = allowance.restarts == Restarts::vouched_for;
  const bool has_new_check = checks() != checks_at_last_look_;
  if (std::exchange(has_just_fallen_back_, false) || has_new_check) assess();
  count_new_pairs();
  // The machine's speed may have changed, which only restarted pairs can show.
  if (has_new_check && !loop_check_.agrees && !allowance.pairs)
    pairs_owed_to_check_ = kNewestEdition.loops.pairs_that_show_a_speed;
  if (pairs_owed_to_check_ > 0) {
    --pairs_owed_to_check_;
    next_look_ = counted_ + 1;
    return routine_pair();
  }
  if (const auto fall_back = is_look_due() ? look() : std::nullopt) return *fall_back;
  if (loop_check_.refutes) return AbandonRestarts{};
  if (check_is_due(false)) return CheckUnbroken{*pairing_of_checks_};
  return allowance.pairs ? next_of_fixed(*allowance.pairs)
                         : next_of_timed(allowance.time, profile_has_enough);
}

Seconds Pacer::least_time(const Allowance& allowance) const {
  const double pairs_so_far = std::max<std::size_t>(log_.warmups.size() + log_.pairs.size(), 1);
  const std::int64_t to_come = std::max<std::int64_t>(allowance.pairs.value_or(fewest_pairs_) - pairs(), 0);
  if (to_come == 0) return Seconds(log_.duration_ns / 1e9);
  double pairs_ns = 0;
  for (const auto* list : {&log_.warmups, &log_.pairs}) {
    for (const Pair& pair : *list) {
      const auto wall_ns = [&](Arm arm) { return pair[arm] ? static_cast<double>(pair[arm]->wall_ns) : 0; };
      pairs_ns += (wall_ns(Arm::reference) + wall_ns(Arm::subject)) / (is_solo(pair.pairing) ? 1 : 2);
    }
  }
  return Seconds((log_.duration_ns + pairs_ns * to_come / pairs_so_far) / 1e9);
}

}  // namespace assay
