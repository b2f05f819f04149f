#pragma once

#include "evidence/report/report.hpp"

namespace assay {

// The report's ReviewView as one card that needs no script; empty if there is nothing to say.
std::string review_html(const Report& report);

}  // namespace assay
