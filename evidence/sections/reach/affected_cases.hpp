#pragma once

#include "evidence/observation/reach.hpp"

namespace assay {

// Why a case need not be measured. Those of a run hold for the paths that it took.
struct UnaffectedCase {
  std::string name;
  ReachBasis basis = ReachBasis::run;
  std::optional<std::int64_t> functions;
  std::optional<std::int64_t> files;

  bool operator==(const UnaffectedCase&) const = default;

  void describe(auto& field) {
    field("name", name, symbol_text("The name that the case's record would have."));
    field("basis", basis, "How it is known that the case reaches no change.");
    field("functions", functions, "How many of the project's functions it ran, all unchanged.");
    field("files", files, "How many of the project's files and folders it used, all equal in both arms.");
  }
};

// Exactly one of `function` and `doubt` is present.
struct AffectedCase {
  std::string name;
  std::optional<std::string> function;
  std::optional<Doubt> doubt;

  bool operator==(const AffectedCase&) const = default;

  void describe(auto& field) {
    field("name", name, symbol_text("The name of the case's record."));
    field("function", function, symbol_text("A changed function that it runs."));
    field("doubt", doubt, "Why it is measured although it was not seen to run one.");
  }
};

struct UnrunEdit {
  std::string name;
  std::optional<std::string> file;
  std::optional<int> line;

  bool operator==(const UnrunEdit&) const = default;

  void describe(auto& field) {
    field("name", name, symbol_text("The edited function."));
    field("file", file, "Its source file, from the top of the repository.");
    field("line", line, "Its first edited line in the candidate.");
  }
};

// Every case of the facts is in one of the first two lists, in the facts' order.
struct AffectedCases {
  std::vector<UnaffectedCase> unaffected;
  std::vector<AffectedCase> affected;
  std::vector<UnrunEdit> unrun_edits;  // no case was seen to run them
  std::int64_t untraced = 0;           // the cases that may run one unseen, since their basis is unknown
};

// Throws Error if the facts refer to an image or function that they do not list.
AffectedCases find_affected_cases(const ReachFacts& facts);

}  // namespace assay
