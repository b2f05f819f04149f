#pragma once

#include "evidence/validation/validation.hpp"

namespace assay {

// The table of checks, and a closing line with the outcome.
std::string validation_text(const Validation& validation, bool colour);

}  // namespace assay
