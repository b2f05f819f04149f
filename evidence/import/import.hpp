#pragma once

#include "evidence/import/results_file.hpp"
#include "evidence/record/suite.hpp"

namespace assay {

struct Import {
  std::vector<Observations> cases;  // their identity is still to be filled in
  SuiteListing listing;
};

// Each case of one file, by itself.
Import import_results(const ResultsFile& file, const Plan& plan);

// Compares the cases that both files name, or the only command of each of two hyperfine files. Throws Error
// if the files are of different tools, or have no case in common.
Import import_comparison(const ResultsFile& baseline, const ResultsFile& candidate, const Plan& plan);

}  // namespace assay
