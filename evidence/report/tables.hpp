#pragma once

// The tables about one case that the Markdown and the HTML report share.

#include "evidence/record/record.hpp"
#include "evidence/report/names.hpp"

namespace assay {

enum class CellStyle { text, code, number };

struct Column {
  std::string title;
  CellStyle style = CellStyle::number;
  std::optional<NameKind> names = std::nullopt;  // its cells are whole names, which each format shortens
};

// Cells are plain text: each format escapes them. An empty one is something that was not measured.
struct Table {
  std::string title;
  std::string note;
  std::vector<Column> columns;
  std::vector<std::vector<std::string>> rows;  // the most telling first, since a format may show only a few
};

// The column's cells, with its names, if it holds any, shortened to `width`.
std::vector<std::string> shown_cells(const Table& table, std::size_t column, std::size_t width);

// What the record found beyond its ratio: budgets, where the time goes or moved, and so on. None is empty.
// The table of moves has `most_moves` functions and up to two more rows; it adds up only if it is shown
// whole.
std::vector<Table> finding_tables(const Record& record, std::size_t most_moves = 10);

// Each arm's absolute figures. It has no rows if nothing was measured.
Table arms_table(const Record& record);

// What was measured, how, and on what. None is empty.
std::vector<Table> provenance_tables(const Record& record);

// "codec.cpp:88": the rest of the path rarely helps, and takes the width that the name needs.
std::string short_source(const std::optional<std::string>& source);

// "baseline" and "candidate", or "unprofiled" and "profiled".
std::string arm_label(const Record& record, Arm arm);

}  // namespace assay
