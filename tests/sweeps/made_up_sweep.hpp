#pragma once

#include <fmt/format.h>

#include <cmath>

#include "evidence/studies/sweeps/make_sweeps.hpp"

namespace assay {

using CostOfSize = std::function<double(double)>;

inline Estimate within(double value, double part) { return {value, value / (1 + part), value * (1 + part)}; }

inline std::vector<double> sizes_from(double first, double factor, int count) {
  std::vector<double> sizes;
  for (int i = 0; i < count; ++i) sizes.push_back(first * std::pow(factor, i));
  return sizes;
}

struct MadeUpSweep {
  std::vector<double> sizes;
  std::string parameter = "n";
  double band = 0.01;
  std::vector<SweptAlternative> alternatives;

  MadeUpSweep& add(const std::string& name, const CostOfSize& cost) {
    for (const double size : sizes) {
      const std::string at = fmt::format("{}", size);
      alternatives.push_back(
          {name + " " + at, {name + " {" + parameter + "}", {{parameter, at}}}, within(cost(size), band)});
    }
    return *this;
  }

  Sweep only(const char* metric = "wall_time") const {
    return make_sweeps(alternatives, parse_metric(metric)).at(0);
  }
};

}  // namespace assay
