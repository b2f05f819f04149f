#pragma once

#include "evidence/observation/source.hpp"
#include "evidence/sections/change/followed_change.hpp"

namespace assay {

// The candidate's line behind the move of `function`. In this order: a line of its own that the change
// touched; such a line of a caller that leads to most of the move; its line whose time moved the most, if
// the arms' lines can be compared; its hottest line. Absent if the candidate has no lines for it.
std::optional<ChangeLine> line_behind(const std::string& function, const FollowedChange& change,
                                      const std::vector<ComparedFunction>& compared);

// Makes the path of one of the project's files, as a redacted profile has it, start at the repository's top.
void make_repository_relative(const SourceFacts& source, ChangeLine& line);

}  // namespace assay
