// Whether the replay of a run spends its time where the original did.
#pragma once

#include "evidence/observation/observations.hpp"
#include "evidence/sections/replay/replay.hpp"

namespace assay {

// What a replay keeps of a run's CPU profile. Absent for a comparison, and without enough samples.
std::optional<std::vector<Hotspot>> hotspots_to_replay(const Observations& original, const Edition& edition);

// Adds the hotspots to `replay`, whose outcome becomes the worse of theirs and its own. Throws Error if the
// profile is malformed.
void judge_hotspots(const std::vector<Hotspot>& original, const std::optional<CpuProfile>& replayed,
                    const Edition& edition, Replay& replay);

}  // namespace assay
