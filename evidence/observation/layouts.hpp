#pragma once

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/arm.hpp"

namespace assay {

// What a gate's verdict is about: the mean over matched layouts, or two binaries as they were built.
enum class LayoutMode { matched, as_built };
constexpr auto names_of(LayoutMode) { return enum_names("matched", "as-built"); }

// Layouts come in sets, over which each function starts once in every quarter of a cache line.
inline constexpr int kLayoutsPerSet = 4;
inline constexpr int kMostLayouts = 64;

// One link of both arms, and what their symbol tables showed.
struct LinkedLayout {
  PerArm<std::string> sha256;
  std::int64_t functions = 0;
  std::int64_t misplaced = 0;
  std::vector<std::string> misplaced_names;

  void describe(auto& field) {
    field("baseline_sha256", sha256.reference, generated_text("SHA-256 of the baseline's program."));
    field("candidate_sha256", sha256.subject, generated_text("SHA-256 of the candidate's program."));
    field("functions", functions,
          "Functions that both arms have, in the program and the project's libraries.");
    field("misplaced", misplaced, "Those of them whose addresses differ between the arms.");
    field("misplaced_names", misplaced_names, symbol_text("The symbols of the largest of those."));
  }
};

struct LayoutLog {
  std::int64_t seed = 0;
  std::vector<LinkedLayout> linked;
  std::optional<std::string> replaced_linker;
  bool places_data = true;
  std::vector<std::string> unplaced_libraries;

  void describe(auto& field) {
    field("seed", seed, "The seed that every address follows from. A suite's cases share it.");
    field("linked", linked, "The layouts that the case had, by their numbers from 0.");
    field("replaced_linker", replaced_linker,
          generated_text("The project's linker, if it takes no placement and GNU ld linked instead."));
    field("places_data", places_data, "Whether read-only and static data were placed, as well as code.");
    field("unplaced_libraries", unplaced_libraries,
          "The project's libraries that were loaded as they were built.");
  }
};

}  // namespace assay
