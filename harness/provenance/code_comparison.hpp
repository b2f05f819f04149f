#pragma once

#include "evidence/observation/observations.hpp"

namespace assay {

// Fills `compared_functions`: for the most sampled functions of the two arms' CPU profiles, whether their
// source and their instructions differ. Reads the files that the profiles name, so it comes before redaction.
// Does nothing unless both profiles are there.
void compare_sampled_code(Observations& observations);

}  // namespace assay
