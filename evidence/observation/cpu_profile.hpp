#pragma once

#include "evidence/json/fields.hpp"

namespace assay {

// One arm's samples, with their stacks resolved to names.
struct CpuProfile {
  std::string schema = "assay.cpu-profile/1";

  void describe(auto& field) { field("schema", schema, "The format and its version."); }
};

}  // namespace assay
