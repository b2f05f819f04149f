#pragma once

#include "evidence/report/tables.hpp"

namespace assay {

// The record's heap summary, for the Markdown and the HTML report. None is empty.
std::vector<Table> heap_tables(HeapSummary heap);

}  // namespace assay
