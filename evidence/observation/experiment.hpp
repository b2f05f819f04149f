#pragma once

#include "evidence/observation/arm.hpp"
#include "evidence/observation/plan.hpp"
#include "evidence/observation/process.hpp"

namespace assay {

// One fresh process of each arm. In an `alternate` pair each ran solo.
struct Pair {
  Pairing pairing = Pairing::alternate;
  Arm first = Arm::reference;
  std::optional<Process> reference;
  std::optional<Process> subject;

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
  }
};

// Who timed the calls.
enum class Timing { process, turns, library, imported };
constexpr auto names_of(Timing) { return enum_names("process", "turns", "library", "imported"); }

enum class Ending { decided, pairs_done, time_up, interrupted, failed };
constexpr auto names_of(Ending) {
  return enum_names("decided", "pairs_done", "time_up", "interrupted", "failed");
}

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
  }
};

}  // namespace assay
