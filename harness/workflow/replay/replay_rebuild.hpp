#pragma once

// Building a recorded commit again, as the record says it was built.

#include <set>

#include "evidence/base/files.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

struct Rebuild {
  fs::path user_source;  // the project in the user's repository, which is only read
  std::string commit;
  std::optional<std::string> patch;
  std::optional<HarnessFacts> harness;  // laid over it from `harness_top`
  fs::path harness_top;
  std::optional<BuildFacts> recorded;  // absent if nothing is compiled, as for a script
  std::set<std::string> targets;       // an empty name stands for all
  bool is_relinkable = false;          // for matched layouts
  fs::path folder;                     // new; the three below are in it

  fs::path top() const { return folder / "source"; }
  fs::path source() const;
  fs::path build() const { return folder / "build"; }
};

// Throws Error, with the remedy, unless the user's repository has the commit.
void require_commit(const fs::path& user_source, const std::string& commit);

// Throws Error unless each option that made the recorded build a variant can be set here.
void require_varied_options(const Rebuild& rebuild);

// What `carry_out` will do, a step a line, for the user to approve.
std::vector<std::string> steps_of(const Rebuild& rebuild);

// Runs the project's build scripts, and so whatever the record's options and patch make of them. Throws
// Error.
void carry_out(const Rebuild& rebuild);

}  // namespace assay
