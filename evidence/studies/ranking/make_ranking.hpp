#pragma once

#include "evidence/record/record.hpp"
#include "evidence/studies/ranking/ranking.hpp"
#include "evidence/studies/sweeps/sweep_layout.hpp"

namespace assay {

struct RankedRecord {
  const Record* record;
  std::string folder;                // its name
  const Observations* observations;  // that it follows from; null only in evidence that does not verify
};

// What each record's `identity.ranking` has to name.
std::string sha256_of_alternatives(const std::vector<AlternativeFacts>& alternatives);

// Which arm of an experiment has failed, as an index of an alternative.
std::int64_t alternative_at_fault(const RankedArms& arms, const WorkloadFacts& workload,
                                  const Failure& failure);

std::vector<SweepMember> sweep_members_of(const std::vector<AlternativeFacts>& alternatives);

// A pure function of its arguments, in whatever order the records come. Throws Error unless they are all the
// experiments of one ranking of these alternatives, and keep within its error rate.
Ranking make_ranking(std::vector<AlternativeFacts> alternatives, std::vector<RankedRecord> records,
                     const Edition& edition = kNewestEdition);

}  // namespace assay
