#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"

namespace assay {

// What makes a case one experiment of a ranking. Such a case gates nothing.
struct RankedArms {
  std::string alternatives_sha256;
  std::int64_t candidate = 0;
  std::optional<std::int64_t> baseline;
  std::int64_t number = 0;
  std::int64_t experiments = 0;
  std::optional<std::int64_t> top;
  std::optional<double> precision;

  void describe(auto& field) {
    field("alternatives_sha256", alternatives_sha256,
          generated_text("SHA-256 of `alternatives` in ranking.json, as canonical JSON."));
    field("candidate", candidate,
          "The alternative that the candidate or the only arm is, as an index there.");
    field("baseline", baseline, "The same for the baseline; absent if one alternative ran alone.");
    field("number", number, "This experiment's place in the order in which they began, from 0.");
    field("experiments", experiments, "How many the ranking has.");
    field("top", top, "Present if only so many of the best were to be put in order.");
    field("precision", precision, "How narrow each row's interval was to be on each side, as a fraction.");
  }
};

}  // namespace assay
