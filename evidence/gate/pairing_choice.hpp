#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// Why whole processes have to alternate.
enum class Obstacle {
  absolute_times,
  imported,
  not_a_time,
  exclusive,
  set_up_commands,
  library_times,
  no_turns,
  not_concurrent,
  too_short,
  memory,
  not_positive,
  mostly_waits,
  relay_failed,
  // These four keep only a profiler's overhead from being paired finely.
  kind_of_profile,
  fixed_pairs,
  no_time,
  failed_in_pair
};

constexpr auto names_of(Obstacle) {
  return enum_names("absolute_times", "imported", "not_a_time", "exclusive", "set_up_commands",
                    "library_times", "no_turns", "not_concurrent", "too_short", "memory", "not_positive",
                    "mostly_waits", "relay_failed", "kind_of_profile", "fixed_pairs", "no_time",
                    "failed_in_pair");
}

struct PairingChoice {
  Pairing pairing = Pairing::alternate;
  Explanation reason;
  // `auto` may fall back from a fine pairing to alternate, so the two split the error rates between them.
  double share_of_error = 1;
  bool may_fall_back = false;
  bool concurrency_would_help = false;
  std::optional<Obstacle> obstacle;  // that `reason` names
};

// The pairing behind the experiment's ratio: the one asked for, or the most precise one that is valid. It
// depends on the warm-ups, and on later pairs only once `fell_back_after` is set.
PairingChoice choose_pairing(const Observations& observations, const Edition& edition);

// Why the workload cannot be paired like this at all; absent if it can.
std::optional<Obstacle> obstacle_to(Pairing pairing, const Observations& observations);

}  // namespace assay
