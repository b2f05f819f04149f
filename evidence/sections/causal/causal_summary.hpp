#pragma once

#include "evidence/observation/causal_profile.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

inline constexpr double kCausalConfidence = 0.95;

struct CurvePoint {
  double speedup_percent = 0;
  double time_saved_percent = 0;
  std::optional<double> low;
  std::optional<double> high;
  double fitted_percent = 0;
  std::optional<double> amdahl_percent;
  std::int64_t experiments = 0;

  void describe(auto& field) {
    field("speedup_percent", speedup_percent, "The part of the target's time that is taken away.");
    field("time_saved_percent", time_saved_percent,
          "The time saved per visit, as measured; may be negative.");
    field("low", low, "Its lower bound; absent with too few experiments.");
    field("high", high, "Its upper bound; absent with too few experiments.");
    field("fitted_percent", fitted_percent, "The closest curve that starts at 0 and never falls.");
    field("amdahl_percent", amdahl_percent,
          "Not measured: what Amdahl's formula makes of the target's share of samples.");
    field("experiments", experiments, "The experiments behind this point.");
  }
};

// By rising speed-up. The point (0, 0) is implied.
using Curve = std::vector<CurvePoint>;

enum class CurveMeasure { throughput, latency };
constexpr auto names_of(CurveMeasure) { return enum_names("throughput", "latency"); }

struct OtherCurve {
  std::string name;
  CurveMeasure measure = CurveMeasure::throughput;
  Curve curve;

  void describe(auto& field) {
    field("name", name, "The progress point or span.");
    field("measure", measure, "throughput: time between visits. latency: the mean span.");
    field("curve", curve, "By rising speed-up.");
  }
};

struct CausalTarget : CodePlace {
  TargetKind kind = TargetKind::function;
  std::optional<WaitKind> wait;
  std::optional<std::string> asked_as;
  double share_percent = 0;
  std::optional<Estimate> mean_time_saved_percent;
  bool decoy = false;
  Curve curve;
  std::vector<OtherCurve> other_curves;

  void describe(auto& field) {
    CodePlace::describe(field);
    field("kind", kind,
          "function and line: their running time, callees included. wait: the time waited there.");
    field("wait", wait, "The kind of wait.");
    field("asked_as", asked_as, "The text by which the user asked for it.");
    field("share_percent", share_percent, "Its share of the samples; for a wait, of the elapsed time.");
    field("mean_time_saved_percent", mean_time_saved_percent,
          "The mean over its curve, which ranks the targets; absent without experiments.");
    field("decoy", decoy, "Whether it is hot, and shown not to be worth optimising.");
    field("curve", curve, "The throughput of the first progress point, by rising speed-up.");
    field("other_curves", other_curves, "The latency of each span, and the throughput of the other points.");
  }
};

struct ProgressSummary : ProgressFacts {
  std::optional<double> visits_per_s;
  std::optional<double> mean_latency_ns;

  void describe(auto& field) {
    ProgressFacts::describe(field);
    field("visits_per_s", visits_per_s, "Its rate in the baseline windows.");
    field("mean_latency_ns", mean_latency_ns, "The mean span in those windows, in nanoseconds.");
  }
};

struct WaitSummary : WaitFacts {
  double share_percent = 0;

  void describe(auto& field) {
    WaitFacts::describe(field);
    field("share_percent", share_percent, "Their time over the elapsed time; several threads can pass 100.");
  }
};

struct WaitKindSummary {
  WaitKind kind = WaitKind::lock;
  std::int64_t count = 0;
  std::int64_t waited_ns = 0;
  double share_percent = 0;

  void describe(auto& field) {
    field("kind", kind, "What was waited on.");
    field("count", count, "The number of waits.");
    field("waited_ns", waited_ns, "Their time, in nanoseconds.");
    field("share_percent", share_percent, "Their time over the elapsed time; several threads can pass 100.");
  }
};

struct CausalSummary {
  std::string method = "paired-windows/1";
  double confidence = kCausalConfidence;
  SamplerEngine engine = SamplerEngine::timer;
  std::int64_t processes = 0;
  std::int64_t experiments = 0;
  std::int64_t samples = 0;
  std::vector<ProgressSummary> progress;
  std::vector<CausalTarget> targets;
  std::vector<CodePlace> decoys;
  std::vector<WaitKindSummary> waits_by_kind;
  std::vector<WaitSummary> waits;

  void describe(auto& field) {
    field("method", method, "How the figures follow from the experiments.");
    field("confidence", confidence, "The chance that each interval holds what it estimates.");
    field("engine", engine, "The sampling engine.");
    field("processes", processes, "The processes that ran experiments.");
    field("experiments", experiments, "Virtual speed-ups, each with a baseline beside it.");
    field("samples", samples, "The samples of running threads.");
    field("progress", progress, "The progress points; the first ranks the targets.");
    field("targets", targets, "Best first.");
    field("decoys", decoys, "The targets that are hot but not worth optimising, hottest first.");
    field("waits_by_kind", waits_by_kind, "Where threads were not running, longest first.");
    field("waits", waits, "The longest waits by place, with the code that held them up.");
  }
};

// Throws Error if the profile contradicts itself.
CausalSummary summarise_causal(const CausalProfile& profile);

// The fitted curve at any speed-up: straight between its points, and level after the last.
double time_saved_at(const Curve& curve, double speedup_percent);

}  // namespace assay
