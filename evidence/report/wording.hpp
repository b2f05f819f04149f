// How the terminal and the reports put a record's codes and figures into words. No record holds any of it, so
// it may change freely.
#pragma once

#include "evidence/archive/store.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/record/suite.hpp"

namespace assay {

// The catalogue's newest words, with the number formats of evidence/base/units.hpp and short names.
const Wording& report_wording(bool whole_names = false);

// These two keep the stored words where a record lacks the figures, as an old or a damaged one may.
Limitations shown_limitations(const Record& record);
std::string shown_conclusion(const Record& record, bool whole_names = false);

// Absent unless the record's edition had faults that could have touched its verdict.
std::optional<Limitation> corrected_faults_limitation(const Evidence& evidence);

// That one first, and then the record's own.
Limitations shown_limitations(const Evidence& evidence);

// The word that heads a case: its verdict or, for a pass with a gain, "faster" or "better".
std::string_view heading_of(Verdict verdict, std::optional<Gain> gain);
std::string_view heading_of(const Record& record);

// "at least 10% less time". Needs `experiment.min_speedup`.
std::string claim_text(const Experiment& experiment);

// "1.33 times as fast (1.31 to 1.35)". Empty unless the record shows the candidate to be faster.
std::string speed_factor_text(const Record& record);

// "median<5ms holds: 3.20 ms (3.10 ms to 3.30 ms)".
std::string budget_text(const BudgetResult& budget);

// "+1.20%", or "+3" for a difference.
std::string format_ratio(const Experiment& experiment, double value);

// "+0.80% to +1.60%", "at most +1.60%" or "no interval".
std::string format_interval(const Experiment& experiment);
std::string format_interval(const Estimate& value, Unit unit);

}  // namespace assay
