#pragma once

#include "evidence/base/units.hpp"
#include "evidence/gate/assessment.hpp"
#include "harness/runner/shape.hpp"

namespace assay {

inline constexpr Seconds kUsualTime{10};
inline constexpr Seconds kLongestTime{600};

struct NextPair {
  Pairing pairing = Pairing::alternate;
  Length length = Length::normal;
};

// Decides what an experiment does next: which pair to run, when to fall back, and when to stop. It starts no
// process and reads no clock; the time spent is the log's `duration_ns`.
class Pacer {
 public:
  // Needs the warm-ups. `observations` must outlive the pacer.
  explicit Pacer(Observations& observations);

  // Absent once the experiment is over, with the reason in the log's `ending`. `time` is the measuring time;
  // absent means the usual, which grows where needed. After `time_up` a longer time takes the experiment
  // further.
  std::optional<NextPair> next(std::optional<Seconds> time, bool profile_has_enough);

  Pairing pairing() const { return pairing_; }
  std::int64_t pairs_of(Pairing pairing) const { return counts_.at(pairing); }
  std::int64_t pairs() const { return pairs_of(pairing_); }
  // As of the last look, which may be a few pairs ago.
  const Experiment& standing() const { return standing_; }
  // The time that the fewest useful pairs will take, going by the pairs so far.
  Seconds least_time() const;

 private:
  // Over some of the pairs that the ratio rests on.
  struct Totals {
    std::int64_t pairs = 0;
    double reference_ns = 0;
    double subject_ns = 0;
  };

  void count(const Pair& pair);
  void count_new_pairs();
  void look();
  bool lacks_heap_figures() const;
  bool is_decided(bool profile_has_enough) const;
  bool needs_more_time() const;
  std::optional<NextPair> owed_pair(bool before_pass) const;
  bool can_extend() const;
  bool lacks_extended_pairs() const;
  bool follows(Pairing pairing) const;
  bool solo_pair_is_due() const;
  NextPair routine_pair() const;
  std::optional<NextPair> next_of_timed(std::optional<Seconds> time, bool profile_has_enough);
  std::optional<NextPair> next_of_fixed(std::int64_t wanted);
  std::optional<NextPair> end(Ending ending);

  Observations& observations_;
  ExperimentLog& log_;
  Pairing pairing_;
  bool may_fall_back_;
  std::int64_t fewest_pairs_;
  std::map<Pairing, std::int64_t> counts_{
      {Pairing::alternate, 0}, {Pairing::duet, 0}, {Pairing::lockstep, 0}};
  std::size_t counted_ = 0;
  std::size_t next_look_ = 1;
  std::size_t last_look_ = 0;
  Length last_length_ = Length::normal;
  Totals extended_;
  Totals others_;
  bool is_invalid_ = false;
  bool time_is_known_ = false;
  Experiment standing_;
  std::vector<BudgetResult> budgets_;
};

}  // namespace assay
