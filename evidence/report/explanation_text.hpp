// What explains a change, for a terminal: where the time moved, and what to do next.
#pragma once

#include "evidence/report/text_sheet.hpp"

namespace assay {

// The rows add up to the difference of the two times that head the case. Nothing without profiles of both
// arms.
void add_moves(const Record& record, Detail detail, Sheet& sheet);

// For a case that regressed or is undecided: the line to look at, and the command that measures it alone.
void add_next_step(const Record& record, Sheet& sheet);

// A shell command in lines that end with a backslash. They are at most `width` columns wide unless a word is
// wider.
std::vector<std::string> continued_lines(std::string_view command, std::size_t width);

}  // namespace assay
