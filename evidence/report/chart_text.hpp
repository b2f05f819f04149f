#pragma once

#include "evidence/report/chart.hpp"
#include "evidence/report/report.hpp"

namespace assay {

// The plot in `rows` lines, and its axis in two more, none wider than the options allow. A line is drawn in
// Braille dots, its points as its key and its band as a shade, so it reads without colour too.
std::string chart_text(const Chart& chart, int rows, const ReportOptions& options);

// `text` in the colour of a chart's line.
std::string in_line_colour(std::string_view text, std::size_t line, const ReportOptions& options);

// The first line's estimates as at most `most` block characters.
std::string chart_sketch(const Chart& chart, std::size_t most);

}  // namespace assay
