#pragma once

#include "evidence/observation/arm.hpp"
#include "evidence/observation/change_sampling.hpp"
#include "evidence/observation/plan.hpp"
#include "evidence/observation/process.hpp"

namespace assay {

// One fresh process of each arm. In an `alternate` pair each ran solo.
struct Pair {
  Pairing pairing = Pairing::alternate;
  Arm first = Arm::reference;
  std::optional<Process> reference;
  std::optional<Process> subject;
  std::optional<int> layout;

  std::optional<Process>& operator[](Arm arm) { return arm == Arm::reference ? reference : subject; }
  const std::optional<Process>& operator[](Arm arm) const {
    return arm == Arm::reference ? reference : subject;
  }
  bool complete() const { return reference && subject; }

  void describe(auto& field) {
    field("pairing", pairing, "How the two processes shared the machine.");
    field("first", first, "The arm that went first.");
    field("reference", reference, "The baseline's or the unprofiled process; absent if it did not run.");
    field("subject", subject, "The candidate's or the profiled process; absent if it did not run.");
    field("layout", layout,
          "The number of the matched layout that both ran in; absent if they ran as built.");
  }
};

// Who timed the calls.
enum class Timing { process, turns, library, imported };
constexpr auto names_of(Timing) { return enum_names("process", "turns", "library", "imported"); }

enum class Ending { decided, pairs_done, time_up, interrupted, failed };
constexpr auto names_of(Ending) {
  return enum_names("decided", "pairs_done", "time_up", "interrupted", "failed");
}

// How a benchmark or callable ran. An unbroken loop is the workload as written: the library's own run, or
// half a second of calls. Restarted loops are brief, and each begins with the first call again.
enum class Loops { restarted, unbroken };
constexpr auto names_of(Loops) { return enum_names("restarted", "unbroken"); }

// What is kept of restarted loops that unbroken ones did not agree with.
struct AbandonedRestarts {
  double restarted_ns = 0;
  double unbroken_ns = 0;

  void describe(auto& field) {
    field("restarted_ns", restarted_ns,
          "The time per call in restarted loops of the candidate, or of the only program.");
    field("unbroken_ns", unbroken_ns, "The same in the unbroken loops that checked them.");
  }
};

// Of an experiment whose ratio is a profiler's overhead.
struct OverheadLog {
  std::optional<std::string> paired_failure;

  void describe(auto& field) {
    field("paired_failure", paired_failure,
          "How the workload failed beside its profiled copy, after which every process ran alone.");
  }
};

struct ExperimentLog {
  Timing timing = Timing::process;
  std::optional<std::string> instruction_counter;
  std::optional<std::int64_t> turn_setup_ns;
  std::vector<Pair> warmups;
  std::vector<Pair> pairs;
  std::optional<std::int64_t> fell_back_after;
  std::int64_t duration_ns = 0;
  std::optional<std::int64_t> causal_experiments_ns;
  Ending ending = Ending::pairs_done;
  std::optional<Loops> loops;
  std::optional<std::vector<Pair>> unbroken_checks;
  std::optional<AbandonedRestarts> abandoned_restarts;
  std::optional<int> threads;
  std::optional<bool> manually_timed;
  std::optional<bool> address_randomisation;
  std::optional<LayoutLog> layouts;
  std::optional<std::string> layout_obstacle;
  std::optional<std::vector<Pair>> as_built_checks;
  std::optional<std::string> relay_failure;
  std::optional<OverheadLog> overhead;
  std::optional<ChangeSampling> change_sampling;

  void describe(auto& field) {
    field("timing", timing,
          "process: whole processes. turns: the timed part, by Assay's hooks. library: the timed part, by "
          "Google "
          "Benchmark. imported: by another tool, with arms that were not paired.");
    field("instruction_counter", instruction_counter,
          generated_text("What counted instructions: hardware or valgrind."));
    field("turn_setup_ns", turn_setup_ns,
          "Untimed set-up that each turn repeats, in the slower arm, in nanoseconds.");
    field("warmups", warmups, "Solo pairs that ran first; they only choose the pairing.");
    field("pairs", pairs, "Every later pair, in order, of whatever pairing.");
    field("fell_back_after", fell_back_after,
          "The number of pairs after which a check made auto fall back to alternate.");
    field("duration_ns", duration_ns, "The time that the experiment took, in nanoseconds.");
    field("causal_experiments_ns", causal_experiments_ns,
          "The time of the further processes that ran causal experiments, in nanoseconds.");
    field("ending", ending, "Why it stopped.");
    field("loops", loops,
          "How the warm-ups and pairs ran a benchmark or callable. Absent before paired/2, which restarted "
          "them.");
    field("unbroken_checks", unbroken_checks,
          "Pairs of unbroken loops that check the restarted ones; they are in no figure.");
    field("abandoned_restarts", abandoned_restarts,
          "Present if the experiment began again, with unbroken loops.");
    field("threads", threads, "The threads on which the library ran the benchmark.");
    field("manually_timed", manually_timed,
          "Whether wall time is what the benchmark reported with SetIterationTime.");
    field("address_randomisation", address_randomisation,
          "False if the library turned it off for its own process.");
    field("layouts", layouts, "Present if the pairs ran in matched layouts.");
    field("layout_obstacle", layout_obstacle,
          "Why they did not, though Assay built both arms and was to match them.");
    field("as_built_checks", as_built_checks,
          "After a pass in matched layouts: pairs of the programs as their build links them. They are in no "
          "figure.");
    field("relay_failure", relay_failure,
          "How the workload failed in a relay, after which the experiment began again without one.");
    field("overhead", overhead,
          "Present if the subject is the reference under a profiler. Absent before paired/2, in which `auto` "
          "always alternated them.");
    field("change_sampling", change_sampling, "Present if a change was shown, and was to be explained.");
  }
};

}  // namespace assay
