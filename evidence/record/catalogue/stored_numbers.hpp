#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/record/catalogue/template.hpp"

namespace assay {

// How records of that edition write numbers in their sentences. The terminal and the reports have formats of
// their own, in evidence/base/units.hpp, which may change at any time.
NumberFormats stored_number_formats(const Edition& edition);

}  // namespace assay
