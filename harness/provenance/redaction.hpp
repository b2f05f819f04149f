#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

struct ReachFacts;

// The folders that get a name, and the values that are never stored.
struct Redaction {
  struct Folders {
    std::optional<fs::path> source;
    std::optional<fs::path> build;
  };

  Folders main;      // ${SOURCE} and ${BUILD}
  Folders baseline;  // ${BASELINE_SOURCE} and ${BASELINE_BUILD}
  std::vector<std::string> secret_values;
  Folders also_main = {};  // where a copy of the project was built, the other of each
  Folders also_baseline = {};
};

// Adds the values of the variables that the workload declares secret, and those whose names give them away in
// its commands, its variables and the CMake caches of `redaction`'s build folders.
void add_secrets_of(const WorkloadFacts& workload, Redaction& redaction);

// The words without the workload's secrets, for making a name of them.
Command without_secrets(Command words, const WorkloadFacts& workload);

// Whether the text holds the value of a secret, or a recognisable part of one.
bool holds_secret(std::string_view text, const Redaction& redaction);

// Makes observations and their traces fit to be posted in public: paths start at the names above or at
// ${HOME}, and secrets, credentials in URLs, and this user's and host's names are taken out.
void redact(Observations& observations, const Redaction& redaction);

// The same for the facts of reach, and for one text.
void redact(ReachFacts& reach, const Redaction& redaction);
std::string redact(std::string_view text, const Redaction& redaction, TextKind kind = TextKind::free_text);

// Puts this machine's folders, home and user name back into a stored path or argument. The name of a folder
// that `redaction` does not give stays as it is.
std::string restore_paths(std::string_view text, const Redaction& redaction);

}  // namespace assay
