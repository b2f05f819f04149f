#pragma once

// Alternatives in order, as ranking.json stores them. A ranking is a pure function of its alternatives and
// of the records of the experiments between them.

#include "evidence/gate/edition.hpp"
#include "evidence/gate/experiment.hpp"
#include "evidence/observation/failure.hpp"
#include "evidence/observation/parameter.hpp"
#include "evidence/studies/sweeps/sweep.hpp"

namespace assay {

inline constexpr std::string_view kRankingFile = "ranking.json";

// Deriving a ranking takes time that grows with the cube of their number.
inline constexpr std::size_t kMostAlternatives = 256;

struct AlternativeFacts {
  std::string name;
  std::optional<std::string> series;
  std::optional<ParameterValues> parameters;

  void describe(auto& field) {
    field("name", name, symbol_text("The alternative's name, unique in its ranking."));
    field("series", series,
          symbol_text("Its name with `{NAME}` for its parameters. The alternatives of one curve share it."));
    field("parameters", parameters, "Its point in the grid of parameters.");
  }
};

struct RankingRow : AlternativeFacts {
  std::int64_t alternative = 0;
  std::int64_t place = 1;
  Estimate ratio;
  double worsening = 1;
  Estimate value;
  std::optional<double> solo_median;
  std::int64_t pairs = 0;
  std::vector<std::int64_t> tied_with;
  bool has_interval = false;

  void describe(auto& field) {
    AlternativeFacts::describe(field);
    field("alternative", alternative, "Its index in `alternatives`.");
    field("place", place, "One more than the number of alternatives that are shown to be better.");
    field("ratio", ratio, "Its value over that of the first row; the difference, if `scale` says so.");
    field("worsening", worsening, "The ratio's estimate, inverted where higher is better.");
    field(
        "value", value,
        "The metric, in `unit`: the first row's, as all solo processes together give it, scaled by `ratio`. "
        "The bounds are the ratio's.");
    field("solo_median", solo_median,
          "The metric in its own solo processes, which the machine's drift is in.");
    field("pairs", pairs, "The pairs that it ran in, in all experiments that count.");
    field("tied_with", tied_with, "The rows, from 0, that it is shown neither to lead nor to trail.");
    field("has_interval", has_interval,
          "False if there are too few pairs for bounds between it and the first row, or, for that row, any "
          "other. A tie then says nothing. Where only the winner was asked for, it is enough that the winner "
          "is "
          "shown: `ratio` may then have no bound but 1.");
  }
};

struct FailedAlternative : AlternativeFacts {
  std::int64_t alternative = 0;
  Failure failure;

  void describe(auto& field) {
    AlternativeFacts::describe(field);
    field("alternative", alternative, "Its index in `alternatives`.");
    field("failure", failure, "What went wrong.");
  }
};

// One record of the ranking.
struct RankingExperiment {
  std::string folder;
  std::string observations_sha256;
  std::int64_t candidate = 0;
  std::optional<std::int64_t> baseline;
  Verdict verdict = Verdict::failed;
  std::optional<Pairing> pairing;
  std::int64_t pairs = 0;
  std::optional<Estimate> ratio;
  std::optional<Estimate> borrowed_check;

  void describe(auto& field) {
    field("folder", folder, "Its record's folder, relative to this file.");
    field("observations_sha256", observations_sha256, "SHA-256 of its observations.json.");
    field("candidate", candidate, "The candidate or the only arm, as an index in `alternatives`.");
    field("baseline", baseline, "The same for the baseline.");
    field("verdict", verdict,
          "Its comparison's assessment, or else its record's verdict. Only a `measured` one gives bounds, or "
          "one with `borrowed_check`.");
    field("pairing", pairing, "How its pairs shared the machine.");
    field("pairs", pairs, "The pairs behind its ratio.");
    field("ratio", ratio, "Candidate over baseline, as the ranking takes it.");
    field("borrowed_check", borrowed_check,
          "Present if it ran no unbroken loops, since those of other experiments give this ratio for its "
          "arms.");
  }
};

// A limitation of the ranking itself, or one that its records have.
struct RankingLimitation : Limitation {
  std::vector<std::int64_t> experiments;

  void describe(auto& field) {
    Limitation::describe(field);
    field("experiments", experiments,
          "Those whose records have this code, as indices; the text is the first one's. Empty for the "
          "ranking's own.");
  }
};

struct Ranking {
  std::string schema = "assay.ranking/1";
  std::string run_id;
  Verdict verdict = Verdict::failed;
  std::string metric;
  Unit unit = Unit::nanoseconds;
  bool higher_is_better = false;
  Scale scale = Scale::ratio;
  double level = 0;
  std::optional<std::int64_t> top;
  std::optional<double> precision;
  std::vector<RankingRow> ranking;
  std::vector<FailedAlternative> failed;
  std::vector<std::string> unmeasured;
  std::optional<std::vector<Sweep>> sweeps;
  std::vector<RankingLimitation> limitations;
  std::vector<AlternativeFacts> alternatives;
  std::vector<RankingExperiment> experiments;
  double duration_s = 0;
  Methods methods;

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("run_id", run_id, "The run that the records belong to.");
    field(
        "verdict", verdict,
        "failed if an alternative failed; else inconclusive if one is unmeasured, or its interval is missing "
        "or wider than `precision`; else measured, ties or not.");
    field("metric", metric, "What the alternatives are compared by.");
    field("unit", unit, "The metric's unit.");
    field("higher_is_better", higher_is_better, "The metric's direction.");
    field("scale", scale, "Ratios, or differences in the metric's unit where it is not always positive.");
    field("level", level, "The chance that all bounds and all places hold together.");
    field("top", top, "Present if only so many of the best were to be put in order.");
    field("precision", precision, "How narrow each row's interval was to be on each side, as a fraction.");
    field("ranking", ranking, "The alternatives that were measured and did not fail, best first.");
    field("failed", failed, "The alternatives that failed, in the order in which they were given.");
    field("unmeasured", unmeasured,
          "The names of those that the time limit, an interruption or a skip left without a figure.");
    field("sweeps", sweeps, "Curves along the parameters; absent if there is none.");
    field("limitations", limitations, "What cannot be concluded, and why.");
    field("alternatives", alternatives, "All of them, in the order in which they were given.");
    field("experiments", experiments,
          "The records that all of this follows from, in the order in which they began.");
    field("duration_s", duration_s, "The time that they took together, in seconds.");
    field("methods", methods, "The rules that derived this file.");
  }
};

json::Value to_json(const Ranking& ranking);

// Strict. Throws Error naming the field that breaks the schema, or NewerEvidence.
Ranking ranking_from_json(const json::Value& value);

}  // namespace assay
