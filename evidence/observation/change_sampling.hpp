#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

enum class SamplingEnd { accounted_for, time_up, interrupted, failed };
constexpr auto names_of(SamplingEnd) {
  return enum_names("accounted_for", "time_up", "interrupted", "failed");
}

// How both arms were sampled after a change was shown. None of it counts towards the verdict.
struct ChangeSampling {
  SamplingEnd ending = SamplingEnd::time_up;
  double duration_s = 0;
  double limit_s = 0;

  void describe(auto& field) {
    field("ending", ending, "Why it stopped.");
    field("duration_s", duration_s, "The time that it took, in seconds.");
    field("limit_s", limit_s, "The time that it was allowed, in seconds; 0 if the suite had none left.");
  }
};

}  // namespace assay
