// The rules that a record is derived under. A record names its edition, and verifying derives it again under
// that one, so a rule or threshold that a release has used never changes: a later edition gets another.
#pragma once

#include <span>
#include <string>

#include "evidence/base/json/value.hpp"

namespace assay {

// How a record or a suite names its edition.
struct Methods {
  std::string schedule;
  std::string statistics;
  std::string limitations;
  std::string text;

  bool operator==(const Methods&) const = default;

  void describe(auto& field) {
    field("schedule", schedule, "How the order follows from the seed.");
    field("statistics", statistics, "How figures and verdicts follow from the observations.");
    field("limitations", limitations, "The set of limitation rules.");
    field("text", text, "The templates of the sentences.");
  }
};

struct GateThresholds {
  double error_rate = 0.01;            // of each bound
  double fine_share_of_error = 0.8;    // `auto`'s fallback gets the rest
  double totals_share_of_error = 0.1;  // lockstep's medians get the rest
  double least_hidden_cost = 0.003;    // from which lockstep compares totals in place of medians
  // In a duet of commands, the one that ends last finds the code for exiting in the caches, and saves up to
  // this.
  double shared_exit_ns = 200e3;
  // A count that is really a coin toss in both arms agrees four times, yet differs between them, under 1% of
  // the time.
  std::size_t fewest_agreeing_counts = 4;
  // A second interval, with a wide clip, shows a cost that only some processes pay.
  double wide_clip_share_of_error = 0.05;
  // Pairs of unbroken loops are dear, so arms that lie wholly apart raise an alarm after fewer of them.
  double separation_share_of_error = 0.15;
  std::size_t as_built_checks = 6;  // so many in a row beyond the tolerance are put down to placement
  double slow_process_factor = 1.5;
  double gain_in_totals_that_forbids_alarm = 0.02;
  // What a check lets pass unseen is at most this part of a claimed gain, so it cannot make up the gain.
  double most_hidden_part_of_gain = 0.25;
  double widest_agreeing_instructions = 0.005;
  double instructions_clip = 0.005;
  double widest_useful_overhead = 0.10;
  // An overhead is well known when each bound lies this near, or within this part of a large one.
  double overhead_margin = 0.015;
  double overhead_margin_as_part = 0.1;
  double longest_run_with_fine_pairs_s = 30;  // unless the user sets a time
  double costly_turn_setup_ns =
      2e6;  // beyond these two, turns are too far apart to share the machine's moods
  double long_call_ns = 20e6;
  // How far one machine's speed is assumed to move between two imported runs. No file of samples can show it.
  double import_drift = 0.35;
  std::size_t fewest_imported_samples = 3;
  // Of a replay. Timings that happen to agree in two or three pairs say little about their scatter.
  std::size_t fewest_for_quotient = 4;
  double replay_drift = 0.25;  // as `import_drift`, between a record and its replay
};

// When solo runs condemn a fine pairing. All are fractions, but for the counts.
struct CheckThresholds {
  double most_off_main_thread = 0.02;
  double most_cores_used = 1.05;
  double most_waiting = 0.05;
  double most_waiting_difference = 0.005;
  double most_turn_penalty = 0.10;
  double most_turn_penalty_difference = 0.01;
  double most_paired_over_solo = 1.15;
  // Between the log ratios of solo and of paired runs: this, and a part of the paired one.
  double most_ratio_difference = 0.05;
  double most_part_of_ratio = 0.25;
  double gross_ratio_difference = 0.15;  // with so much more, the fewer solo pairs condemn
  // One solo run is often off by more than any threshold. A few clear a pairing, but it takes more to condemn
  // one.
  std::size_t solo_pairs_to_clear = 3;
  std::size_t solo_pairs_to_condemn = 8;
};

// When `auto` takes a relay, and when solo runs bear it out.
struct RelayThresholds {
  double shortest_command_ns = 20e6;  // shorter ones alternate nearly as finely
  double most_waiting = 0.9;          // waiting does not depend on the machine's moods
  double most_over_solo = 1.5;        // a clock that runs on reads twice as much
  double trim = 0.15;                 // of the solo pairs, at each end
  double most_hidden = 0.03;          // the most by which they may lie beyond the tolerance, unseen
  double least_difference = 0.01;
  double error_rate = 0.001;  // of each look at them; there are many
};

// When unbroken loops agree with restarted ones.
struct LoopThresholds {
  double least_noise = 0.005;  // of one unbroken pair's log ratio
  double standard_errors = 2.5;
  double allowed_part_of_change = 0.2;
  double most_time_difference = 0.12;  // in either arm's time per call
  double far_out_in_ratio = 0.25;      // with so much more, fewer than three checks refute
  double far_out_in_time = 1.0;
  std::size_t pairs_that_show_a_speed = 3;  // in a row; fewer may be a hiccup
  std::size_t checks_to_settle = 4;         // by then they agree or refute
  double most_hidden =
      0.03;  // the most by which unbroken loops may lie on the tolerance's other side, unseen
  double notable_time_difference = 0.15;
  double notable_first_call_ns = 1e6;
  double life_of_callable_ns = 500e6;  // the later calls that its first one is weighed against
};

// When a fact is worth a limitation.
struct LimitationThresholds {
  double notable_stalls = 0.03;
  double most_hidden_by_rounding = 0.03;  // beyond the tolerance
  double least_setup_difference_ns = 5e6;
  double least_setup_factor = 2;
  double throttling_bytes_per_ms = 100e3;

  double busy_mean_percent = 15;
  double busy_peak_percent = 50;
  double steal_percent = 2;

  std::int64_t few_samples = 400;  // a share of 50% is then known to within 5 points
  double few_samples_per_process = 5;
  double notable_share = 0.05;  // of samples or of heap blocks
  double lowest_complete_share = 0.995;
  double lowest_rate_share = 0.8;

  double notable_unseen_part = 0.15;
  double notable_unsettled_part = 0.2;
  double widest_causal_points = 20;
  std::int64_t fewest_experiments_per_point = 5;

  // Where recording reaches about 1% of the time: a zone reads the clock twice, and marks and events make
  // system calls.
  double dense_ns_per_zone = 1e4;
  double dense_ns_per_mark_or_event = 1e6;
};

// Rules that only old records need. All are off in the newest edition, and each use is marked by its name.
struct FormerRules {
  bool approximate_student_t = false;  // in the intervals of a profile's shares
  bool limitations_without_figures = false;
  bool runs_may_lack_suite = false;
  bool suite_without_methods = false;
  bool restarted_loops_are_trusted = false;
  bool slow_processes_are_discounted = false;  // no wide clip, no slow mode, and totals never forbid an alarm
  bool solo_ratio_is_unchecked = false;
  bool unmeasured_threads_are_idle = false;
  bool budgets_of_typical_process = false;
  bool instructions_are_exact_or_noisy = false;
  bool waiting_explains_cpu_time = false;
  bool lacks_relay = false;
  bool gains_ignore_suite_size = false;
  bool centres_keep_rounding = false;  // so that of equal values is not quite that value
  bool replays_judge_overhead = false;
  bool flags_of_hooks_are_compared = false;
  bool solo_pairs_ignore_direction = false;  // of a metric for which higher is better
  bool changes_go_by_name = false;  // no function is followed, and the arms' profiles count as independent
};

// The defaults are the newest edition's. edition.cpp says how the older ones differ.
struct Edition {
  int number = 2;  // of the statistics, the limitations and the text alike
  GateThresholds gate;
  CheckThresholds checks;
  RelayThresholds relay;
  LoopThresholds loops;
  LimitationThresholds notable;
  FormerRules former;

  Methods methods() const;
};

// What new records are derived under.
inline constexpr Edition kNewestEdition;

// From the oldest to the newest.
std::span<const Edition> all_editions();

// Throws NewerEvidence if they are those of a later Assay, and Error if no Assay has had them.
const Edition& edition_named(const Methods& methods);

// Throws NewerEvidence if the `methods` of this record or suite are those of a later Assay. It looks at
// nothing else, since a later Assay's other fields need not fit this one's schema.
void refuse_later_edition(const json::Value& document);

}  // namespace assay
