#pragma once

// Building a recorded commit again, as the record says it was built.

#include <set>

#include "evidence/base/files.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

struct Rebuild {
  fs::path repository;  // the top of the user's clone, which is only read
  fs::path project;     // from there; empty for the top itself
  std::string commit;
  std::optional<std::string> patch;
  std::optional<HarnessFacts> harness;  // laid over it from `harness_top`
  fs::path harness_top;
  std::optional<BuildFacts> recorded;  // absent if nothing is compiled, as for a script
  std::set<std::string> targets;       // an empty name stands for all
  bool is_relinkable = false;          // for matched layouts
  fs::path folder;                     // new; the three below are in it

  fs::path top() const { return folder / "source"; }
  fs::path source() const { return project.empty() ? top() : top() / project; }
  fs::path build() const { return folder / "build"; }
};

// Where the record says that its project lies in the repository; empty if it does not. Throws Error if that
// leads outside.
fs::path recorded_project_folder(const SourceFacts& source);

// Of `commit`, from the clone that `user_source` is or lies in. Throws Error, with the remedy, if that lacks
// the commit.
Rebuild rebuild_of(const fs::path& user_source, const SourceFacts& source, const std::string& commit);

// Throws Error unless each option that made the recorded build a variant can be set here.
void require_varied_options(const Rebuild& rebuild);

// What `carry_out` will do, a step a line, for the user to approve.
std::vector<std::string> steps_of(const Rebuild& rebuild);

// Runs the project's build scripts, and so whatever the record's options and patch make of them. Throws
// Error.
void carry_out(const Rebuild& rebuild);

}  // namespace assay
