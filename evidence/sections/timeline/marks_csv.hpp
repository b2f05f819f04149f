#pragma once

#include "evidence/sections/timeline/repetition.hpp"

namespace assay {

// Whether the header of a marks file is among the first lines, in any form that read_marks_csv takes.
bool is_marks_csv(std::string_view bytes);

// Reads what assay::timeline::write_csv wrote, also after a spreadsheet has saved it: in another encoding,
// with another delimiter, title or empty rows, moved or added columns, sorted rows, or reformatted numbers.
// Throws Error that starts with "<file_name>:<line>: ".
RepetitionTimeline read_marks_csv(std::string_view bytes, std::string_view file_name);

}  // namespace assay
