#pragma once

// The table of pairings: all that the rules need to know about one.

#include <cstdlib>

#include "evidence/observation/experiment.hpp"

namespace assay {

// The clock that stands for wall time in a pair. Arms that run at once on one core hold each other up, so
// only their CPU time is their own.
enum class TimeBasis { wall, cpu };

// When the two arms' processes run, as far as they know: each takes a turn when it is told to, or both just
// go.
enum class Overlap { none, in_turns, at_once };

struct PairingTraits {
  // The validity checks (validity.cpp) that look for what the pairing would hide or distort.
  struct Checks {
    bool parallelism = false;
    bool waiting = false;
    bool turn_order = false;
    bool paired_against_solo = false;
    bool solo_ratio = false;
    bool solo_witness = false;
    bool stopped_clock = false;
  };

  // The Timings that it can drive.
  struct Timings {
    bool process = false;
    bool turns = false;
    bool library = false;
  };

  Overlap overlap = Overlap::none;
  bool shares_core = false;
  TimeBasis time_basis = TimeBasis::wall;
  double usual_clip = 0;  // about twice the noise that one pair's log ratio usually has
  bool compares_rounds =
      false;  // its pairs consist of rounds, a turn of each arm, and each round has a ratio
  Checks checks;
  Timings timings;

  // If not, each process runs solo, and its times are absolute ones.
  constexpr bool alive_together() const { return overlap != Overlap::none; }
  constexpr bool runs_at_once_on_one_core() const { return overlap == Overlap::at_once && shares_core; }
  constexpr bool can_drive(Timing timing) const {
    return (timing == Timing::process && timings.process) || (timing == Timing::turns && timings.turns) ||
           (timing == Timing::library && timings.library);
  }
};

// A pairing without a row does not compile.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
constexpr PairingTraits traits_of(Pairing pairing) {
  switch (pairing) {
    case Pairing::alternate:
      return {.usual_clip = 0.06, .timings = {.process = true, .turns = true, .library = true}};
    case Pairing::duet:
      return {
          .overlap = Overlap::at_once,
          .shares_core = true,
          .time_basis = TimeBasis::cpu,
          .usual_clip = 0.015,
          .checks = {.parallelism = true, .waiting = true, .paired_against_solo = true, .solo_ratio = true},
          .timings = {.process = true, .turns = true, .library = true}};
    case Pairing::lockstep:
      return {.overlap = Overlap::in_turns,
              .shares_core = true,
              .usual_clip = 0.015,
              .compares_rounds = true,
              .checks = {.parallelism = true,
                         .turn_order = true,
                         .paired_against_solo = true,
                         .solo_ratio = true},
              .timings = {.turns = true}};
    case Pairing::relay:
      return {.overlap = Overlap::at_once,
              .usual_clip = 0.03,
              .checks = {.paired_against_solo = true, .solo_witness = true, .stopped_clock = true},
              .timings = {.process = true, .turns = true, .library = true}};
    case Pairing::unpaired:
      return {.usual_clip = 0.06};
  }
  std::abort();
}
#pragma GCC diagnostic pop

// Whether its processes run alone, so that absolute figures may come from them.
constexpr bool is_solo(Pairing pairing) { return !traits_of(pairing).alive_together(); }

}  // namespace assay
