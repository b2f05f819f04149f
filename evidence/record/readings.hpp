// Estimates as the catalogue's sentences take them.
#pragma once

#include "evidence/base/figures.hpp"
#include "evidence/gate/experiment.hpp"

namespace assay {

// `unit` is a filter of the catalogue's templates: ns, bytes, count, change or percent.
inline Figures reading_of(const Estimate& value, std::string_view unit) {
  return {{"estimate", value.estimate},
          {"low", value.low},
          {"high", value.high},
          {"unit", unit},
          {"bounded", value.is_bounded()},
          {"exact", value.is_bounded() && *value.low == *value.high}};
}

// Needs `experiment.ratio`.
inline Figures reading_of(const Experiment& experiment) {
  if (experiment.ratio->scale == Scale::ratio) return reading_of(*experiment.ratio, "change");
  return reading_of(*experiment.ratio, name_of(experiment.unit)).add({"signed", true});
}

// For the sentence `claim`. A rate rises by more than the time that it saves.
inline Figures figures_of_claim(double min_speedup, Unit unit, bool higher_is_better) {
  Figures figures{{"gain_percent", min_speedup * 100}, {"is_time", unit == Unit::nanoseconds}};
  if (higher_is_better) figures.add({"higher_percent", min_speedup / (1 - min_speedup) * 100});
  return figures;
}

// Needs `experiment.min_speedup`.
inline Figures figures_of_claim(const Experiment& experiment) {
  return figures_of_claim(*experiment.min_speedup, experiment.unit, experiment.higher_is_better);
}

}  // namespace assay
