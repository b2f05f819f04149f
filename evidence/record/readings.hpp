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

}  // namespace assay
