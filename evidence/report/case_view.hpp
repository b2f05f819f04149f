// The one view of a case that the terminal, the Markdown and the HTML draw on. No format works out a figure
// of its own.
#pragma once

#include "evidence/archive/store.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/report/change_view.hpp"

namespace assay {

// What was not measured is empty. Names are whole.
struct CaseView {
  std::string name;
  std::string profile;    // "CPU profile", "heap profile", "causal profile" or "no profile"
  std::string qualifier;  // what tells it from other records of that name; see `qualify_namesakes`
  Verdict verdict = Verdict::failed;
  std::optional<Gain> gain;
  std::optional<double> worsening;  // as in a suite
  bool compares = false;

  // In a comparison `value` is `baseline` changed by `change`, to its last digit. Solo processes give the
  // level and the pairs give the change: the two arms' own medians were taken at different moments, and their
  // quotient says more about the machine than about the code.
  std::string baseline;
  std::string value;   // the candidate's or, without a baseline, the unprofiled median call
  std::string change;  // without a baseline, the profiler's overhead
  std::string interval;
  std::string basis;   // a sentence on where `baseline` and `value` come from, if the change gave one of them
  std::string metric;  // of a comparison, unless it is wall time

  std::string hottest_function;

  // Those that bear on this verdict, the weightiest first, and the rest.
  Limitations bearing;
  Limitations other_limitations;

  // "83.80 µs → 92.18 µs", or nothing.
  std::string both_values() const {
    return baseline.empty() || value.empty() ? "" : baseline + " → " + value;
  }

  // The name, shortened or not, with the qualifier.
  std::string title(const std::string& shown_name) const {
    return qualifier.empty() ? shown_name : shown_name + " (" + qualifier + ")";
  }
};

CaseView view_of(const Record& record);

// The same, with a limitation for the faults of an earlier edition.
CaseView view_of(const Evidence& evidence);

// Gives a qualifier to each of the views that share a name.
void qualify_namesakes(std::vector<CaseView>& views);

// The titles of these views, at most `width` columns wide unless a qualifier leaves a name too little.
std::vector<std::string> short_titles(const std::vector<CaseView>& views, std::size_t width);

// `view_change` at the two times of the case's view, so that its rows add up to their difference.
std::optional<ChangeView> shown_change(const Record& record, std::size_t most_functions, MovesShown shown);

// Whether the case is to end with the line to look at and the command that measures it alone.
bool needs_next_step(const Record& record);

// One limitation of a suite, in the words of the first case that has it.
struct SharedLimitation {
  Limitation limitation;
  std::vector<std::size_t>
      cases;  // indexes of the views that it bears on or, if there are none, that have it
  bool bears = false;
};

// Each code once. Those that forbid a pass come first, then the others that bear on some verdict.
std::vector<SharedLimitation> shared_limitations(const std::vector<CaseView>& views);

// "Shares of 1204 samples of cpu-time.", and what they leave out. Tables of hotspots and flame graphs both
// have this basis. Needs `record.profiler`.
std::string profile_basis(const Record& record);

// To stand beside each arm's own figures, which have another basis than the view's.
std::string_view arms_apart_note(const Record& record);

}  // namespace assay
