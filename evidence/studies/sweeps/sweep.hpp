#pragma once

// The curves of a ranking, as ranking.json stores them.

#include "evidence/observation/parameter.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

struct SweepPoint {
  std::string name;
  std::string at;
  double size = 0;
  Estimate value;
  std::optional<Estimate> speedup;
  std::optional<Estimate> efficiency;

  void describe(auto& field) {
    field("name", name, "The alternative's name in `ranking`.");
    field("at", at, "The parameter's value, as text.");
    field("size", size, "The same as a number.");
    field("value", value, "The metric, in its unit. The bounds are the curve's band.");
    field("speedup", speedup, "For thread counts: how many times as fast as with the curve's fewest.");
    field("efficiency", efficiency, "The speed-up over the factor by which the threads grew; 1 is ideal.");
  }
};

struct Growth {
  Estimate exponent;
  std::optional<double> fixed_cost;
  double plain_exponent = 0;
  bool is_power_law = true;
  double first_exponent = 0;
  double last_exponent = 0;

  void describe(auto& field) {
    field("exponent", exponent,
          "B in the closest curve A * size^B, plus `fixed_cost` if that is present. The bounds are those of "
          "the steepest and flattest such fit to values within the band, with a fixed cost or without.");
    field("fixed_cost", fixed_cost,
          "Present if a part that does not grow bends the curve; in the metric's unit.");
    field("plain_exponent", plain_exponent,
          "The slope of the line through the logarithms, with no fixed cost.");
    field("is_power_law", is_power_law,
          "False if that curve misses the band somewhere by more than a tenth.");
    field("first_exponent", first_exponent,
          "The slope of the logarithms over the smaller half of the sizes.");
    field("last_exponent", last_exponent, "The same over the larger half.");
  }
};

struct SweepCurve {
  std::string name;
  std::vector<SweepPoint> points;
  std::optional<Growth> growth;

  void describe(auto& field) {
    field("name", name, "Its alternatives' name, with `{NAME}` in place of the parameter.");
    field("points", points,
          "By rising size. An alternative that failed has none. One without the parameter is all points of a "
          "level curve.");
    field("growth", growth,
          "Absent for thread counts and levels, and with fewer than three positive sizes and values.");
  }
};

struct SweepPlace {
  std::int64_t curve = 0;
  std::string name;
  std::optional<Estimate> ratio;
  std::optional<Estimate> difference;
  bool leads = false;

  void describe(auto& field) {
    field("curve", curve, "Its index in `curves`.");
    field("name", name, "The alternative's name in the whole ranking.");
    field("ratio", ratio, "Its value over that of the best at this size, if all there are positive.");
    field("difference", difference, "Otherwise, its value less that of the best, in the metric's unit.");
    field("leads", leads, "Whether it is the best at this size, or not shown to be worse than that.");
  }
};

struct SweepStep {
  std::string at;
  double size = 0;
  std::vector<SweepPlace> ranking;

  void describe(auto& field) {
    field("at", at, "The parameter's value, as text.");
    field("size", size, "The same as a number.");
    field("ranking", ranking, "The curves with a value at this size, best first.");
  }
};

struct Crossover {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::string after;
  std::string by;
  double size = 0;

  void describe(auto& field) {
    field("from", from, "The curve that was the best, as an index in `curves`.");
    field("to", to, "The curve that overtakes it.");
    field("after", after,
          "The last size at which the former is the best, and shown to be ahead of the latter.");
    field("by", by, "The next size at which the reverse is shown.");
    field("size", size, "About where they cross, by interpolation.");
  }
};

// Curves along one parameter.
struct Sweep {
  std::string parameter;
  ParameterValues fixed;
  bool of_threads = false;
  std::vector<SweepCurve> curves;
  std::vector<SweepStep> steps;
  std::vector<Crossover> crossovers;

  void describe(auto& field) {
    field("parameter", parameter, "The parameter that the curves run along.");
    field("fixed", fixed, "The other parameters of a grid, where this sweep holds them still.");
    field("of_threads", of_threads, "Whether the parameter counts threads, so that points have speed-ups.");
    field("curves", curves, "In the order in which their alternatives were given.");
    field("steps", steps, "The ranking at each size, by rising size. Empty with one curve.");
    field("crossovers", crossovers, "Where the winner is shown to change, by rising size.");
  }
};

}  // namespace assay
