#pragma once

#include "evidence/observation/build.hpp"
#include "evidence/observation/host.hpp"

namespace assay {

enum class FigureKind { change, overhead, time };
constexpr auto names_of(FigureKind) { return enum_names("change", "overhead", "time"); }

// The figure of an experiment that a replay tries to reproduce.
struct Figure {
  FigureKind kind = FigureKind::change;
  double estimate = 0;
  std::vector<double> logs;

  void describe(auto& field) {
    field("kind", kind,
          "A comparison's ratio, or a call's time. Before paired/2, a profiler's overhead too.");
    field("estimate", estimate, "The ratio, or the median time of a call in nanoseconds.");
    field("logs", logs, "Its natural logarithm in each pair or process.");
  }
};

// A comparison's change, within the bounds that its own record gives.
struct BoundedChange {
  double estimate = 0;
  double low = 0;
  double high = 0;
  bool is_difference = false;
  bool is_counted = false;

  void describe(auto& field) {
    field("estimate", estimate, "Candidate over baseline, or candidate less baseline.");
    field("low", low, "The lower bound.");
    field("high", high, "The upper bound.");
    field("is_difference", is_difference, "Whether these are in the metric's unit, and not ratios.");
    field("is_counted", is_counted, "Whether they come from counts that agree, without statistics.");
  }
};

// What a record concluded.
struct Concluded {
  std::optional<bool> regressed;
  std::optional<BoundedChange> change;

  void describe(auto& field) {
    field("regressed", regressed, "True for a regression, false for a pass; absent for any other verdict.");
    field("change", change, "Absent without a baseline, or without both bounds.");
  }
};

// The part of a CPU profile that fell in one function itself.
struct Hotspot {
  std::string function;
  double percent = 0;
  double low_percent = 0;
  double high_percent = 0;

  void describe(auto& field) {
    field("function", function,
          symbol_text("With all its overloads; all code without names counts as one function."));
    field("percent", percent, "Its self share.");
    field("low_percent", low_percent, "The lower bound of its 95% interval.");
    field("high_percent", high_percent, "The upper bound.");
  }
};

// What a case was measured on.
struct Circumstances {
  template <class Inputs>
  struct OfArm {
    std::optional<BuildFacts> build;
    Inputs inputs;
  };

  std::optional<HostFacts> host;
  OfArm<std::vector<HashedFile>> main;
  OfArm<std::optional<std::vector<HashedFile>>> baseline;

  void describe(auto& field) {
    field("host", host, "The machine.");
    field("build", main.build, "The timed program; the candidate's in a comparison.");
    field("baseline_build", baseline.build, "The baseline's program.");
    field("inputs", main.inputs, "The declared inputs.");
    field("baseline_inputs", baseline.inputs, "The baseline's inputs, if they are other files.");
  }
};

// What a replay keeps of the record that it repeats, so that it verifies without that record.
struct ReplayFacts {
  std::string original_digest;
  std::string original_run_id;
  double tolerance = 0.05;
  std::optional<Figure> figure;
  Circumstances circumstances;
  std::optional<std::vector<Hotspot>> hotspots;
  std::optional<Concluded> concluded;

  void describe(auto& field) {
    field("original_digest", original_digest, generated_text("The digest of the record that is replayed."));
    field("original_run_id", original_run_id, generated_text("Its run."));
    field("tolerance", tolerance, "By how much the two figures may differ, as a fraction.");
    field("figure", figure, "What it measured; absent if it has no figure that can be divided.");
    field("circumstances", circumstances, "What it was measured on.");
    field("hotspots", hotspots,
          "Its largest self shares, largest first; absent for a comparison, and without enough samples.");
    field("concluded", concluded, "Its verdict and its change; absent in a ranking, and before paired/2.");
  }
};

}  // namespace assay
