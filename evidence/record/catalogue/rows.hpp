// The rows of the catalogue: every word that a record stores. template.hpp gives their language.
//
// To reword a released row, keep its words beside the new ones: {"New words.", was(2, "Old words.")}, where 2
// is the last released edition of the text.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace assay {

// Words that only old records need.
struct FormerWords {
  int last_edition = 0;
  std::string_view text;
};

constexpr FormerWords was(int last_edition, std::string_view text) { return {last_edition, text}; }

class Words {
 public:
  // Former words go from the newest to the oldest.
  template <class... Former>
  constexpr Words(const char* now, Former... former) : now_(now), former_{former...} {}

  constexpr std::string_view in_edition(int edition) const {
    std::string_view text = now_;
    for (const FormerWords& former : former_) text = edition <= former.last_edition ? former.text : text;
    return text;
  }

 private:
  std::string_view now_;
  std::array<FormerWords, 4> former_;
};

// What a limitation puts in doubt. A summary shows it only beside such a finding.
enum class Bearing {
  verdict,         // any verdict
  indecision,      // it says why a gate has no verdict yet
  change,          // that a change is due to the source, or how large it is
  absolute_times,  // pairing cancels it in a ratio, at some cost in precision
  cpu_profile,
};

// What logic may ask of a limitation, in place of reading its code.
struct LimitationTraits {
  bool is_routine = false;       // holds for nearly every record of its kind
  bool is_about_ratio = false;   // only says that the ratio's interval is missing or wide
  bool is_failed_check = false;  // a fine pairing would mislead
  bool cuts_short = false;       // the record holds less than was asked for
  bool shares_cores = false;     // other work had part of the cores
  bool forbids_pass = false;     // the change may be hidden, however long the case is measured
  bool speaks_of_limit = false;  // it gets the figure `claimed` where a gain stands in for the tolerance
  bool arms_differ =
      false;  // only says that the arms are unlike, as a ranking's alternatives are meant to be
  Bearing bears_on = Bearing::verdict;
};

struct LimitationRow {
  std::string_view code;
  LimitationTraits traits;
  // For docs/limitations.md, in Markdown. No record holds these two.
  std::string_view meaning;
  std::string_view advice;
  Words text;
  Words remedy;
};

struct LimitationTopic {
  std::string_view title;
  std::string_view page;  // under docs/
  std::span<const LimitationRow> rows;
  std::optional<Bearing> bears_on = std::nullopt;  // for all of its rows
};

// A sentence, or a part of several.
struct SentenceRow {
  std::string_view id;
  Words words;
};

// Each is defined in the file of its name.
LimitationTopic measurement_limitations();
LimitationTopic comparison_limitations();
LimitationTopic claim_limitations();
LimitationTopic loop_limitations();
LimitationTopic layout_limitations();
LimitationTopic machine_limitations();
LimitationTopic baseline_limitations();
LimitationTopic reach_limitations();
LimitationTopic ranking_limitations();
LimitationTopic cpu_profile_limitations();
LimitationTopic heap_profile_limitations();
LimitationTopic causal_profile_limitations();
LimitationTopic timeline_limitations();
LimitationTopic import_limitations();
std::span<const SentenceRow> conclusion_sentences();
std::span<const SentenceRow> method_sentences();

}  // namespace assay
