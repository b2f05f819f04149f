#pragma once

// What to do about a change: where to look, and how to measure it again.

#include "evidence/record/record.hpp"

namespace assay {

// Absent unless the comparison shows a change, and a function with lines stands out.
std::optional<ChangeLine> line_to_look_at(const Record& record);

// One line for a POSIX shell, to be run in the folder from which the run was started. Where a secret stood,
// it asks for the variable SECRET, or for SECRET_1, SECRET_2 and so on. Absent for a record of release 0.1,
// an import, a replay or a ranking.
std::optional<std::string> command_to_measure_alone(const Record& record);

}  // namespace assay
