#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/observation/replay.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

// From best to worst, so that the outcome of several is their maximum.
enum class Reproduction { reproduced, inconclusive, not_reproduced };
constexpr auto names_of(Reproduction) { return enum_names("reproduced", "inconclusive", "not_reproduced"); }

constexpr int exit_code_of(Reproduction outcome) {
  constexpr std::array kCodes{0, 4, 1};
  return kCodes[static_cast<std::size_t>(outcome)];
}

// What settled an outcome, in place of the quotient.
enum class ReplayGround { exact_changes, opposite_verdicts, original_interval };
constexpr auto names_of(ReplayGround) {
  return enum_names("exact_changes", "opposite_verdicts", "original_interval");
}

struct ChangedFact {
  std::string fact;
  std::optional<std::string> original;
  std::optional<std::string> replayed;

  void describe(auto& field) {
    field("field", fact, "What differs, as in host.cpu or inputs[corpus.txt].sha256.");
    field("original", original, "Its value in the original; absent if it had none.");
    field("replayed", replayed, "Its value in the replay; absent if it has none.");
  }
};

struct ReplayedHotspot {
  std::string function;
  Estimate original_percent;
  Estimate replayed_percent;
  Reproduction outcome = Reproduction::inconclusive;

  void describe(auto& field) {
    field("function", function, "A function that is hot in either record.");
    field("original_percent", original_percent, "Its self share in the original.");
    field("replayed_percent", replayed_percent, "Its self share in this record.");
    field("outcome", outcome,
          "With the original's interval widened by the tolerance, in points: whether the new share lies "
          "within it, the new interval wholly outside it, or neither.");
  }
};

// The record's `replay` section.
struct Replay {
  Reproduction outcome = Reproduction::inconclusive;
  std::string original_digest;
  std::string original_run_id;
  double tolerance = 0;
  std::optional<FigureKind> figure;
  std::optional<double> original;
  std::optional<double> replayed;
  std::optional<Estimate> quotient;
  double level = 0.99;
  std::string method = "yuen/1";
  std::vector<ChangedFact> differences;
  std::optional<double> drift;
  std::optional<Reproduction> figure_outcome;
  std::optional<Reproduction> hotspots_outcome;
  std::optional<std::vector<ReplayedHotspot>> hotspots;
  std::optional<bool> same_verdict;
  std::optional<ReplayGround> settled_by;

  void describe(auto& field) {
    field("outcome", outcome,
          "Whether the quotient's interval lies within the tolerance, wholly outside it, or neither. Where "
          "hotspots are judged too, the worse of the two outcomes. See also `settled_by`.");
    field("original_digest", original_digest,
          "The digest that `assay verify` prints for the replayed record.");
    field("original_run_id", original_run_id, "Its run.");
    field("tolerance", tolerance, "A fraction t: the quotient may lie from 1 / (1 + t) to 1 + t.");
    field("figure", figure,
          "What is compared: the change, the time of a call or, before paired/2, the profiler's overhead.");
    field("original", original, "The original's ratio, or its median time in nanoseconds.");
    field("replayed", replayed, "The same figure in this record.");
    field("quotient", quotient, "Replayed over original.");
    field("level", level, "The confidence level of each of the quotient's bounds.");
    field("method", method, "How that interval is made, with its version.");
    field("differences", differences, "Each difference in host, build and inputs.");
    field("drift", drift,
          "For a time: the fraction by which the machine's own speed may have moved. A quotient within it "
          "refutes nothing.");
    field("figure_outcome", figure_outcome, "The outcome of the quotient alone, where more is judged.");
    field("hotspots_outcome", hotspots_outcome,
          "The worst outcome of a hotspot; inconclusive without a profile.");
    field("hotspots", hotspots, "The hotspots of both records, the worst outcome first.");
    field("same_verdict", same_verdict, "Whether both pass or both regress; absent unless both are decided.");
    field("settled_by", settled_by,
          "What gave the outcome, if not the quotient: exact changes that are no positive ratios, a pass "
          "against a regression, or the same verdict with a change inside the original's interval.");
  }
};

// `figure` and `circumstances` are the new measurement's.
Replay assess_replay(const ReplayFacts& original, const std::optional<Figure>& figure,
                     const Circumstances& circumstances, const Edition& edition);

// Amends the outcome of `assess_replay` by what the two records concluded.
void judge_conclusions(const Concluded& original, const Concluded& replayed, Replay& replay);

// Every lasting fact in which they differ, sorted. The machine's load and the folders of files are left out.
std::vector<ChangedFact> changed_facts(const Circumstances& original, const Circumstances& replayed);

}  // namespace assay
