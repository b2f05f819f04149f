#pragma once

#include "evidence/archive/pack.hpp"

namespace assay {

// One kind of fact that a reader of a bundle learns.
struct Disclosure {
  std::string topic;
  std::vector<std::string> values;  // distinct and sorted
};

// What the bundle shows beyond timings, for its sender to look over before posting it.
std::vector<Disclosure> disclosures_of(const Audit& audit, const Packing& packing);

}  // namespace assay
