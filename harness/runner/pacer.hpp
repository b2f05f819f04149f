#pragma once

#include <variant>

#include "evidence/base/units.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/loop_check.hpp"
#include "harness/runner/shape.hpp"

namespace assay {

inline constexpr Seconds kUsualTime{10};
inline constexpr Seconds kLongestTime{600};

// The fewest pairs that give an interval can miss a slow mode of every third process. So a quick command has
// to run as often as would show one in ten, before it passes or leads.
inline bool has_run_often_enough(std::int64_t processes, Seconds spent) {
  return processes >= 44 || spent >= Seconds(3);
}

struct NextPair {
  Pairing pairing = Pairing::alternate;
  Length length = Length::normal;
};

// A check has failed, so the ratio is to rest on solo pairs from now on.
struct FallBack {};

// A pair of unbroken loops is to check the restarted ones.
struct CheckUnbroken {
  Pairing pairing;
};

// They did not agree, so the experiment is to begin again with unbroken loops, and with a new pacer.
struct AbandonRestarts {};

// Empties the log for an experiment of such loops. A comparison keeps the checks that it ran as its first
// pairs: its interval is valid however the decision to go on was made.
void begin_log_anew(Loops loops, const Plan& plan, ExperimentLog& log);

using Decision = std::variant<NextPair, FallBack, CheckUnbroken, AbandonRestarts, Ending>;

// What other experiments have shown of the restarted loops of this one's cases. It matters only until this
// one has made a check of its own.
enum class Restarts { unchecked, vouched_for, refuted };

// How much an experiment may measure, over all its sittings.
struct Allowance {
  std::optional<Seconds> time;        // absent means the usual, which grows where needed
  std::optional<std::int64_t> pairs;  // exactly so many, whatever the time
  Restarts restarts = Restarts::unchecked;
};

// Decides what an experiment does next: which pair to run, when to fall back, and when to stop. It changes
// nothing, starts no process and reads no clock; the time spent is the log's `duration_ns`.
class Pacer {
 public:
  // Needs the warm-ups. `observations` must outlive the pacer.
  explicit Pacer(const Observations& observations);

  // Before it asks again, the caller notes the decision in the log: the pair or check that it ran, or
  // `fell_back_after`. After an Ending, a larger allowance takes the experiment further.
  Decision next(const Allowance& allowance, bool profile_has_enough);

  Pairing pairing() const { return pairing_; }
  std::int64_t pairs_of(Pairing pairing) const { return counts_[static_cast<std::size_t>(pairing)]; }
  std::int64_t pairs() const { return pairs_of(pairing_); }
  // As of the last look, which may be a few pairs ago.
  const Experiment& standing() const { return standing_; }
  // The time that the fewest useful pairs will take, going by the pairs so far.
  Seconds least_time(const Allowance& allowance) const;

 private:
  void count_new_pairs();
  bool is_look_due();
  // Checks the pairing and, unless that calls for falling back, assesses the pairs.
  [[nodiscard]] std::optional<FallBack> look();
  void assess();
  bool lacks_heap_figures() const;
  bool has_verdict(bool profile_has_enough) const;
  bool gain_awaits_suite() const;
  bool interval_is_too_wide() const;
  bool is_decided(bool profile_has_enough) const;
  bool verdict_is_near() const;
  bool needs_more_time() const;
  std::optional<NextPair> owed_pair(Verdict verdict) const;
  bool has_seen_enough_processes() const;
  std::size_t checks() const;
  bool check_is_due(bool before_ending) const;
  bool verdict_awaits_check() const;
  bool follows(Pairing pairing) const;
  bool solo_pair_is_due() const;
  bool has_overhead_pairs() const;
  bool budgets_are_decided() const;
  bool overhead_pair_is_due() const;
  bool overhead_pairs_need_more_time() const;
  NextPair routine_pair() const;
  Decision next_of_timed(std::optional<Seconds> time, bool profile_has_enough);
  Decision next_of_fixed(std::int64_t wanted);
  bool is_out_of_time(std::optional<Seconds> time) const;

  const Observations& observations_;
  const ExperimentLog& log_;
  Pairing pairing_;
  bool may_fall_back_;
  std::int64_t fewest_pairs_;
  std::array<std::int64_t, names_of(Pairing{}).size()> counts_{};
  std::size_t counted_ = 0;
  std::size_t next_look_ = 1;
  std::size_t last_look_ = 0;
  std::size_t checks_at_last_look_ = 0;
  std::size_t pairs_owed_to_check_ = 0;
  std::optional<Pairing> pairing_of_checks_;  // absent if nothing is restarted
  LoopCheck loop_check_;
  bool is_vouched_for_ = false;
  bool has_just_fallen_back_ = false;
  std::optional<bool> was_out_of_time_;  // when the look before an ending fell back instead
  bool is_invalid_ = false;
  bool awaits_solo_pairs_ = false;  // to bear out the relay, or refute it
  bool verdict_is_near_ = false;
  bool is_worrying_ = false;
  bool time_is_known_ = false;
  Experiment standing_;
  std::vector<BudgetResult> budgets_;
};

}  // namespace assay
