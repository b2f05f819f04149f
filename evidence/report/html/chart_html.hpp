#pragma once

#include "evidence/report/chart.hpp"

namespace assay {

// A figure that needs no script, and whose text keeps its size at any width. See assets/chart.css.
std::string chart_html(const Chart& chart);

// A line's key in its colour.
std::string line_key_html(std::string_view key, std::size_t line);

}  // namespace assay
