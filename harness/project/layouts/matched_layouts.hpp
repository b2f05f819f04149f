#pragma once

#include "evidence/observation/observations.hpp"
#include "harness/provenance/run_notes.hpp"
#include "harness/runner/layout_source.hpp"

namespace assay {

// What the cases of one run share, so that each layout is linked once.
struct LayoutRequest {
  PerArm<std::string> builds;  // two build folders with link recipes, each beside its source folder
  std::int64_t seed = 0;
  std::string name;  // of the run's folder in each
  // Of a ranking: all its builds, the two among them. Each is then linked once, to match all the others.
  std::vector<std::string> variants = {};

  void describe(auto& field) {
    field("baseline_build", builds.reference, "The baseline's build folder.");
    field("candidate_build", builds.subject, "The candidate's.");
    field("seed", seed, "What the layouts follow from.");
    field("name", name, "The folder in each that holds them.");
    field("variants", variants, "All the builds of a ranking.");
  }
};

// With a name that no other run has.
LayoutRequest new_layout_request(PerArm<std::string> builds, std::int64_t seed);
// The same for the builds of a ranking. `builds` is for each of its experiments to fill in.
LayoutRequest new_layout_request_of_variants(std::vector<std::string> variants, std::int64_t seed);

// For the programs that a comparison's commands name, and the project's libraries that they load. `facts` has
// the workload and both builds, before redaction. Nothing is linked yet.
std::unique_ptr<LayoutSource> match_layouts(const LayoutRequest& request, const Observations& facts,
                                            const RunNotes& run_notes);

// Whether the library is one that the run has linked, or one that the arm's build has.
bool is_relinked(const fs::path& library, const LayoutRequest& request, Arm arm);
bool is_left_as_built(const fs::path& library, const LayoutRequest& request, Arm arm);

// Removes the run's layouts, and any that a killed run left long ago.
void discard_layouts(const LayoutRequest& request);

}  // namespace assay
