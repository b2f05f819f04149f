// The sentences of a conclusion that are about profiles.
#pragma once

#include "evidence/record/catalogue/catalogue.hpp"
#include "evidence/record/record.hpp"

namespace assay {

// Where a change came from, where the time goes, what is allocated, and what would help; as far as the record
// holds each.
std::vector<std::string> conclude_profiles(const Record& record, const Wording& wording);

// One stack of a heap profile, with what it allocates now and did in the baseline.
std::string describe_growth(const HeapGrowth& growth, const GrownStack& stack, const Wording& wording);

}  // namespace assay
