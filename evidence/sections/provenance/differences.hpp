#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

enum class DifferenceKind { compiler, configuration, option, compile_flags, link_flags, library, dependency };
constexpr auto names_of(DifferenceKind) {
  return enum_names("compiler", "configuration", "option", "compile_flags", "link_flags", "library",
                    "dependency");
}

// One way in which two programs were not built alike.
struct BuildDifference {
  DifferenceKind kind = DifferenceKind::compiler;
  std::string subject;
  std::string baseline;
  std::string candidate;

  void describe(auto& field) {
    field("kind", kind, "What differs.");
    field("subject", subject, "The targets, option or library that it concerns; empty for the whole build.");
    field("baseline", baseline, "What only the baseline has; empty if nothing.");
    field("candidate", candidate, "What only the candidate has; empty if nothing.");
  }
};

// The differences between a comparison's two arms that can change speed, apart from the source itself. Each
// arm's own folders, debug information, warnings and Assay's hooks make none.
std::vector<BuildDifference> build_differences(const Observations& observations, const Edition& edition);

// Whether Assay gave the two other settings, as it was asked to.
bool are_variants(const BuildFacts& baseline, const BuildFacts& candidate);

// Whether the arms' declared inputs differ in their names, and so are not two versions of the same.
bool reads_other_files(const WorkloadFacts& workload);

// Whether both arms have the same code, libraries, inputs and arguments.
bool arms_are_identical(const Observations& observations);

// Whether the arms' declared inputs differ in content.
bool inputs_differ(const WorkloadFacts& workload);

}  // namespace assay
