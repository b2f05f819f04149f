#pragma once

#include "evidence/report/html_sections.hpp"

namespace assay {

// A flame graph for each scope, view and quantity, drawn by assets/heap_view.js. Adds nothing to a case
// without a heap profile.
void add_heap_flame_graphs(CasePage& page);

}  // namespace assay
