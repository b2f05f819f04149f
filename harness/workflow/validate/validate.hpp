#pragma once

#include "evidence/studies/validation/validation.hpp"

namespace assay {

struct ValidateRequest {
  std::vector<std::string> ids;  // of workloads; empty takes all
  bool quick = false;
  std::optional<std::string> engine;
  fs::path out;
};

// Profiles the ground-truth workloads, measures their variants, and checks one against the other. The records
// and validation.json go to <out>/<run id>/. Trouble with a workload, and an interruption, end up as checks
// that did not run. Throws Error if the request or the installation is unusable.
Validation validate(const ValidateRequest& request);

}  // namespace assay
