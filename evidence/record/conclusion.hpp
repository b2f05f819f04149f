#pragma once

#include "evidence/record/record.hpp"

namespace assay {

std::string write_purpose(const Observations& observations);

// Plain sentences from everything else in the record.
std::string write_conclusion(const Record& record);

// "median<5ms holds: 3.20 ms (3.10 ms to 3.30 ms)".
std::string budget_text(const BudgetResult& budget);

// "+1.20%", or "+3" for a difference.
std::string format_ratio(const Experiment& experiment, double value);

// "+0.80% to +1.60%", "at most +1.60%" or "no interval".
std::string format_interval(const Experiment& experiment);
std::string format_interval(const Estimate& value, Unit unit);

}  // namespace assay
