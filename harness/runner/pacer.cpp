#include "harness/runner/pacer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "evidence/gate/budget.hpp"
#include "evidence/gate/measure.hpp"
#include "evidence/gate/pairing_choice.hpp"
#include "evidence/gate/undecided.hpp"
#include "evidence/gate/validity.hpp"
#include "evidence/stats/betting.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostPairs = 20'000;  // bounds the size of the evidence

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

}  // namespace

Pacer::Pacer(const Observations& observations)
    : observations_(observations),
      log_(*observations.experiment()),
      pairing_(choose_pairing(observations, kNewestEdition).pairing),
      may_fall_back_(choose_pairing(observations, kNewestEdition).may_fall_back),
      fewest_pairs_(fewest_pairs(observations, kNewestEdition)) {}

void Pacer::count(const Pair& pair) {
  ++counts_[static_cast<std::size_t>(pair.pairing)];
  if (pair.pairing != pairing_ || !is_usable(pair.reference) || !is_usable(pair.subject)) return;
  Totals& totals = last_length_ == Length::extended ? extended_ : others_;
  const Metric& gated = observations_.plan.metric;
  const Metric& metric = gated.is_time() ? gated : wall_time_metric();
  const auto time_of = [&](const Process& process) {
    return metric_value(process, metric, pairing_).value_or(0) * timed_part(process).calls;
  };
  ++totals.pairs;
  totals.reference_ns += time_of(*pair.reference);
  totals.subject_ns += time_of(*pair.subject);
}

void Pacer::count_new_pairs() {
  if (observations_.profiling_failure) pairing_ = Pairing::alternate;  // one arm is left
  for (; counted_ < log_.pairs.size(); ++counted_) count(log_.pairs[counted_]);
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
  extended_ = others_ = {};
  has_just_fallen_back_ = true;  // assessing has to wait until the log says so
  return FallBack{};
}

void Pacer::assess() {
  standing_ = assess_experiment(observations_, kNewestEdition);
  if (!standing_.ratio || !standing_.ratio->is_bounded())
    fewest_pairs_ = fewest_pairs(observations_, kNewestEdition);
  budgets_ = assess_budgets(observations_, kNewestEdition);
  time_is_known_ = !standing_.ratio && !observations_.comparison && time_is_known(observations_);
}

// Blind hooks and regions that are never entered stay that way, however long it measures.
bool Pacer::lacks_heap_figures() const {
  constexpr std::int64_t kPairsToTry = 5;
  if (pairs() < kPairsToTry || !observations_.plan.gates_on(MetricKind::heap)) return false;
  if (observations_.comparison && !standing_.ratio) return true;
  return std::any_of(budgets_.begin(), budgets_.end(), [](const BudgetResult& each) { return !each.value; });
}

bool Pacer::is_decided(bool profile_has_enough) const {
  if (lacks_heap_figures()) return true;
  const bool budget_exceeded =
      !all_have(budgets_, [](Verdict verdict) { return verdict != Verdict::regression; });
  const bool budgets_hold = all_have(budgets_, [](Verdict verdict) { return verdict == Verdict::pass; });
  if (observations_.comparison) {
    if (budget_exceeded || standing_.assessment == Verdict::regression) return true;
    // More pairs cannot mend a pairing that the user insisted on.
    if (is_invalid_ && pairs() >= 2 * fewest_pairs_) return true;
    return budgets_hold && standing_.assessment == Verdict::pass;
  }
  if (!budget_exceeded && !budgets_hold) return false;
  if (standing_.ratio && !observations_.profiling_failure)
    return profile_has_enough && standing_.assessment == Verdict::measured;
  return !budgets_.empty() || time_is_known_ || observations_.profiling_failure;
}

bool Pacer::needs_more_time() const {
  if (pairs() < fewest_pairs_) return true;
  const Experiment* comparison = observations_.comparison ? &standing_ : nullptr;
  // More time narrows an interval. It does not help where stalls or a failed check forbid a pass.
  if (comparison != nullptr && comparison->ratio) {
    const Worsening worsening = worsening_of(*comparison);
    if (is_invalid_ || worsening.value.at_most(worsening.limit)) comparison = nullptr;
  }
  return is_worrying_undecided(observations_, kNewestEdition, comparison, budgets_);
}

bool Pacer::can_extend() const {
  return log_.timing == Timing::turns && standing_.unit == Unit::nanoseconds && !observations_.plan.calls;
}

// Stalls that come late in a process must not be watered down: unless the extended pairs alone are within the
// tolerance by more than their noise, they have to hold half of the totals. Where the source fixes the calls
// they are no longer than the others, so their number is bounded too.
bool Pacer::lacks_extended_pairs() const {
  constexpr std::int64_t kOthersPerExtendedPair = 8;
  if (!can_extend()) return false;
  if (extended_.pairs == 0) return true;
  const double noise = standing_.ratio->clip.value_or(0) / 2 / std::sqrt(extended_.pairs);
  const double limit = 1 + observations_.plan.max_slowdown - noise;
  return extended_.subject_ns > extended_.reference_ns * limit &&
         extended_.reference_ns < others_.reference_ns &&
         extended_.pairs * kOthersPerExtendedPair < others_.pairs;
}

bool Pacer::follows(Pairing pairing) const {
  return !log_.pairs.empty() && log_.pairs.back().pairing == pairing;
}

bool Pacer::solo_pair_is_due() const {
  constexpr std::int64_t kFinePairsPerSoloPair = 8;
  return pairs() >= kFinePairsPerSoloPair / 2 + pairs_of(Pairing::alternate) * kFinePairsPerSoloPair;
}

NextPair Pacer::routine_pair() const {
  // If only the totals forbid a pass, more brief pairs would water down stalls that come late in a process.
  if (observations_.comparison && standing_.ratio && can_extend()) {
    const Worsening worsening = worsening_of(standing_);
    if (worsening.value.at_most(worsening.limit) && !worsening.totals_within_limit() &&
        pairs_of(Pairing::alternate) > 0) {
      return {pairing_, Length::extended};
    }
  }
  if (is_solo(pairing_)) return {};
  const bool only_budgets_are_open = observations_.comparison && standing_.assessment == Verdict::pass;
  return {solo_pair_is_due() || only_budgets_are_open ? Pairing::alternate : pairing_,
          driver_of(pairing_).usual_length};
}

// Every experiment needs a solo pair for its absolute figures. A pass also has to survive a look for what
// brief or paired processes hide.
std::optional<NextPair> Pacer::owed_pair(bool before_pass) const {
  if (before_pass && lacks_extended_pairs()) return NextPair{pairing_, Length::extended};
  const bool lacks_solo_pairs =
      before_pass && !has_enough_solo_pairs(observations_, kNewestEdition, pairing_);
  if (pairs_of(Pairing::alternate) > 0 && !lacks_solo_pairs) return std::nullopt;
  return NextPair{follows(Pairing::alternate) ? pairing_ : Pairing::alternate,
                  driver_of(pairing_).usual_length};
}

Decision Pacer::next_of_fixed(std::int64_t wanted) {
  if (pairs() >= wanted) {
    if (const auto fall_back = look()) return *fall_back;
    if (const auto owed = owed_pair(false)) return *owed;
    return Ending::pairs_done;
  }
  NextPair next = routine_pair();
  if (is_solo(pairing_)) return next;
  // The same checks as before any pass, fitted in between the pairs that were asked for.
  const bool is_near_end =
      wanted - pairs() <= static_cast<std::int64_t>(kNewestEdition.checks.solo_pairs_to_condemn);
  const bool solo_is_due =
      solo_pair_is_due() ||
      (is_near_end && follows(pairing_) && !has_enough_solo_pairs(observations_, kNewestEdition, pairing_));
  next.pairing = solo_is_due ? Pairing::alternate : pairing_;
  if (!solo_is_due && pairs() + 1 == wanted && observations_.comparison) next.length = Length::extended;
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
  if (!time_is_up && !is_decided(profile_has_enough)) return routine_pair();
  if (const auto fall_back = look()) {  // never stop on a stale look
    was_out_of_time_ = time_is_up;
    return *fall_back;
  }
  const bool decided = is_decided(profile_has_enough);
  if (!decided && !time_is_up) return routine_pair();
  if (const auto owed = owed_pair(standing_.assessment == Verdict::pass)) return *owed;
  return decided ? Ending::decided : Ending::time_up;
}

Decision Pacer::next(const Allowance& allowance, bool profile_has_enough) {
  if (std::exchange(has_just_fallen_back_, false)) assess();
  count_new_pairs();
  if (const auto fall_back = is_look_due() ? look() : std::nullopt) return *fall_back;
  const Decision decision =
      allowance.pairs ? next_of_fixed(*allowance.pairs) : next_of_timed(allowance.time, profile_has_enough);
  if (const auto* pair = std::get_if<NextPair>(&decision)) last_length_ = pair->length;
  return decision;
}

Seconds Pacer::least_time(const Allowance& allowance) const {
  const double pairs_so_far = std::max<std::size_t>(log_.warmups.size() + log_.pairs.size(), 1);
  const std::int64_t to_come = std::max<std::int64_t>(allowance.pairs.value_or(fewest_pairs_) - pairs(), 0);
  return Seconds(log_.duration_ns / 1e9 * (1 + to_come / pairs_so_far));
}

}  // namespace assay
