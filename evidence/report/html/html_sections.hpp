#pragma once

// The parts of a case's page in the HTML report. A section is data: the name of a view, a title, and whatever
// that view draws. A view is a file assets/<name>_view.js that adds one function to `views`.

#include "evidence/archive/store.hpp"
#include "evidence/report/annotate/annotation_options.hpp"
#include "evidence/report/case_view.hpp"
#include "evidence/report/html/name_list.hpp"
#include "evidence/report/tables.hpp"

namespace assay {

struct CasePage {
  const Evidence& evidence;
  const CaseView& view;
  const AnnotationOptions& annotation;
  NameList& names;
  std::size_t most_flame_nodes = 0;  // fewer in a large suite, to keep the file small
  bool heads_report = false;         // if so, the report's headline is this case's finding
  std::vector<json::Object> sections;

  // `members` are what the view reads besides the title and the note under it.
  void add(std::string its_view, std::string title, std::string note, json::Object members);
  void add(const Table& table);
};

// Each adds its sections in the order shown. The first has the answer and what supports it; the second, which
// is folded away, how and on what it was measured.
void add_findings_to(CasePage& page);
void add_provenance_to(CasePage& page);

// A row of assets/limitations_view.js.
json::Object limitation_members(const Limitation& limitation);

// A number at the five digits that a plot can use; 0 if it is not finite.
double plotted(double value);

// The comparison's change as percentages in which more is worse: `estimate`, `tolerance`, and `low` and
// `high` if there are bounds. Null without such a ratio.
json::Value gate_position(const Record& record);

// Each adds nothing to a case that lacks what it shows.
void add_causal_curves(CasePage& page);
void add_plots(CasePage& page);
void add_source_lines(CasePage& page);
void add_timeline_lanes(CasePage& page);
void add_cpu_flame_graphs(CasePage& page);
void add_heap_flame_graphs(CasePage& page);

}  // namespace assay
