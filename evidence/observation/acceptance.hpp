#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// What one `Assay-Accept: CASE LIMIT REASON` trailer says, or one --accept.
struct Acceptance {
  std::string pattern;
  std::optional<double> limit;
  std::string reason;
  std::optional<std::string> commit;

  bool is_of_removal() const { return !limit; }
  bool operator==(const Acceptance&) const = default;

  void describe(auto& field) {
    field(
        "pattern", pattern,
        symbol_text("The cases that it names. * is any text and ? any character, unless after a backslash."));
    field("limit", limit, "The tolerance that they get, as a fraction; absent if it accepts their removal.");
    field("reason", reason, "Why, in its author's words.");
    field("commit", commit, generated_text("The commit that has the trailer; absent if an option gave it."));
  }
};

}  // namespace assay
