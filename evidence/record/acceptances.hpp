#pragma once

// What acceptances do to a case and to a suite.

#include "evidence/record/suite.hpp"

namespace assay {

// Of one change. Each is matched against every case.
inline constexpr std::size_t kMostAcceptances = 1000;

// A pattern that is one of these names comes to match that one alone, whatever wildcards the name holds.
void prefer_exact_names(const std::vector<std::string>& names, std::vector<Acceptance>& acceptances);

// The one that raises the tolerance of this comparison furthest; of equals, the last. Absent if none raises
// it. A claimed gain has no tolerance.
std::optional<Acceptance> acceptance_for(const std::string& name, const Plan& plan,
                                         const std::vector<Acceptance>& acceptances);

// Absent if the plan has no acceptance. Throws Error if it has one that cannot be the case's.
std::optional<AcceptedCase> accepted_case_of(const Observations& observations);

// A tolerance, in whole percent, under which a new measurement of the same change should pass. Absent if the
// record passes, or fails for more than a slowdown.
std::optional<double> limit_to_pass(const Record& record);

WayToAccept way_to_accept(const Record& record);

// Gives a listing that is otherwise complete the `accepted` and `unused` of its review. Throws Error if there
// are too many acceptances.
void settle_review(const std::vector<SuiteCase>& cases, SuiteListing& listing);

// The removed cases that keep the suite from passing.
std::vector<std::string> unaccepted_removals(const SuiteListing& listing);

// Adds what `all` lacks, as for another shard or run.
void add_review(const Review& more, std::optional<Review>& all);

}  // namespace assay
