#pragma once

#include <algorithm>
#include <iosfwd>

#include "evidence/archive/store.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/report/annotate/annotation_options.hpp"
#include "evidence/report/heap_selection.hpp"
#include "evidence/studies/ranking/ranking.hpp"

namespace assay {

struct ReportedRanking {
  Ranking ranking;
  Identity identity;  // these two are its first record's
  std::optional<HostFacts> host;
};

// What a report is about: cases, rankings or both.
struct Report {
  // Empty only if some are unaffected, or beside a ranking, whose own records are not among them. A trace
  // that was withheld is absent from the observations.
  std::vector<Evidence> cases;
  std::vector<ReportedRanking> rankings;  // the newest first

  // Cases that the run lists but holds no comparison of.
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> skipped;
  std::vector<std::string> unmeasured;  // left out by an interruption or an unsuitable option
  bool is_incomplete = false;           // a run never ended, or has lost its suite or a record
  std::vector<UnaffectedRow> unaffected;
  std::optional<ReachSummary> reach;  // of all runs with --only-affected
  std::optional<Review> review;       // of all runs

  std::string path;    // what a reader passes to `assay verify`
  std::string digest;  // what `assay verify` prints for that path; empty if unknown

  // If not, a report says so first, and a case whose raw files are at fault has empty observations.
  bool verifies = true;

  // Whether one case says it all. A case that is missing changes the verdict.
  bool is_one_case() const {
    return cases.size() == 1 && removed.empty() && unmeasured.empty() && unaffected.empty() && !is_incomplete;
  }

  bool is_of_rankings_alone() const {
    return !rankings.empty() && cases.empty() && removed.empty() && unmeasured.empty() &&
           unaffected.empty() && !is_incomplete;
  }

  SuiteListing listing() const {
    return {.added = added,
            .removed = removed,
            .skipped = skipped,
            .unmeasured = unmeasured,
            .open = is_incomplete,
            .unaffected = unaffected,
            .reach = reach,
            .review = review};
  }
};

struct ReportOptions {
  Arm arm = Arm::subject;  // whose profile, in a format that holds only one
  bool colour = false;     // for terminals
  int width = 100;
  HeapSelection heap;
  AnnotationOptions annotation;
  bool full = false;         // every case, and every limitation
  bool whole_names = false;  // however long the lines get

  // The width to shorten a name to, where a line has `columns` left for it.
  std::size_t name_width(std::ptrdiff_t columns) const {
    constexpr std::ptrdiff_t kNarrowest = 16;
    return whole_names ? SIZE_MAX : static_cast<std::size_t>(std::max(columns, kNarrowest));
  }
};

}  // namespace assay
