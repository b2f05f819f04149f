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

  void describe(auto& field) {
    field("outcome", outcome,
          "Whether the quotient's interval lies within the tolerance, wholly outside it, or neither.");
    field("original_digest", original_digest,
          "The digest that `assay verify` prints for the replayed record.");
    field("original_run_id", original_run_id, "Its run.");
    field("tolerance", tolerance, "A fraction t: the quotient may lie from 1 / (1 + t) to 1 + t.");
    field("figure", figure, "What is compared: the change, the profiler's overhead, or the time of a call.");
    field("original", original, "The original's ratio, or its median time in nanoseconds.");
    field("replayed", replayed, "The same figure in this record.");
    field("quotient", quotient, "Replayed over original.");
    field("level", level, "The confidence level of each of the quotient's bounds.");
    field("method", method, "How that interval is made, with its version.");
    field("differences", differences, "Each difference in host, build and inputs.");
  }
};

// `figure` and `circumstances` are the new measurement's.
Replay assess_replay(const ReplayFacts& original, const std::optional<Figure>& figure,
                     const Circumstances& circumstances, const Edition& edition);

// Every lasting fact in which they differ, sorted. The machine's load and the folders of files are left out.
std::vector<ChangedFact> changed_facts(const Circumstances& original, const Circumstances& replayed);

}  // namespace assay
