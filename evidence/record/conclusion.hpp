// Picks the sentences that sum a record up, and hands them their figures. The catalogue has the words.
#pragma once

#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/record/record.hpp"

namespace assay {

std::string write_purpose(const Observations& observations, const Wording& wording);

// From everything else in the record.
std::string write_conclusion(const Record& record, const Wording& wording);

// The parts of it that reports also show by themselves.
std::string conclude_replay(const Record& record, const Wording& wording);
std::string describe_timeline(const TimelineSummary& timeline, const Wording& wording);

}  // namespace assay
