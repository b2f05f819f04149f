#pragma once

#include "evidence/json/fields.hpp"

namespace assay {

// What git says about the source. All absent outside a repository.
struct SourceFacts {
  std::optional<std::string> source_commit;
  std::optional<bool> dirty;
  std::optional<std::string> diff_sha256;
  std::optional<std::string> baseline_commit;

  void describe(auto& field) {
    field("source_commit", source_commit, "The commit that was checked out.");
    field("dirty", dirty, "Whether tracked files differed from that commit.");
    field("diff_sha256", diff_sha256, "SHA-256 of that difference, if there was one.");
    field("baseline_commit", baseline_commit, "The commit that the baseline was built from.");
  }
};

}  // namespace assay
