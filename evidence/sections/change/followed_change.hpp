#pragma once

#include "evidence/sections/change/function_matching.hpp"
#include "evidence/sections/change/moved_work.hpp"

namespace assay {

// Two profiles, with each function followed from the one to the other.
struct FollowedChange {
  OwnCalls calls;
  Renames renames;
  MovedWork moved_work;
  PerArm<ArmCharges> charges;
  FunctionMoves moves;
};

// Absent unless both profiles have samples of the same kind of time. They must outlive the result. Throws
// Error if one is malformed.
std::optional<FollowedChange> follow_change(const CpuProfile& baseline, const CpuProfile& candidate,
                                            const CallTime& time,
                                            const std::vector<ComparedFunction>& compared,
                                            const Edition& edition);

// Whether sampling may stop: the change is accounted for, and more samples would move none of the functions
// that do so by much of it.
bool is_explained(const FollowedChange& change, const CallTime& time);

}  // namespace assay
