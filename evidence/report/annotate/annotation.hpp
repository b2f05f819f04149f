#pragma once

// A function's source with figures beside each line, as the text and the HTML report both show it.

#include "evidence/archive/store.hpp"
#include "evidence/report/annotate/annotation_options.hpp"

namespace assay {

// An `edit` sums up the removed and added lines above it. A `gap` stands for lines that are left out.
enum class RowKind { same, removed, added, edit, gap };
constexpr auto names_of(RowKind) { return enum_names("same", "removed", "added", "edit", "gap"); }

struct AnnotatedRow {
  RowKind kind = RowKind::same;
  std::vector<std::string> figures;  // one for each column; empty where nothing was sampled
  std::vector<std::string> numbers;  // of the line: in each arm, or in the only one
  std::string text;                  // on one line, and safe for a terminal
  std::string callee;                // the function in which most of the line's time is spent, if any
  double heat = 0;  // the line's part of the function's time or of its change, from -1 (a gain) to 1
};

struct Annotation {
  std::string function;
  std::string file;     // from the top of the project, where that is known
  std::string summary;  // the whole function's figures
  std::vector<std::string> notes;
  std::vector<std::string> columns;
  std::string legend;              // what they mean; empty without rows
  std::vector<AnnotatedRow> rows;  // none without debug information
  bool compares = false;           // if so, the figures are times per call
  bool has_text = false;
};

// The functions that the options name, or else at most about `most` that matter most. Empty if the case has
// no such CPU profile. Throws Error if a profile is malformed.
std::vector<Annotation> annotate(const Evidence& evidence, const AnnotationOptions& options,
                                 std::size_t most);

// Throws Error, with the names that there are, if a function that the options name is in no case's profile.
void require_named_functions(const std::vector<Evidence>& cases, const AnnotationOptions& options);

}  // namespace assay
