#pragma once

#include "evidence/studies/validation/validation.hpp"

namespace assay {

// The table of checks, and a closing line with the outcome.
std::string validation_text(const Validation& validation, bool colour);

}  // namespace assay
