#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

// The folders that get a name, and the values that are never stored.
struct Redaction {
  struct Folders {
    std::optional<fs::path> source;
    std::optional<fs::path> build;
  };

  Folders main;      // ${SOURCE} and ${BUILD}
  Folders baseline;  // ${BASELINE_SOURCE} and ${BASELINE_BUILD}
  std::vector<std::string> secret_values;
};

// Makes observations and their traces fit to be posted in public: paths start at the names above or at
// ${HOME}, and secrets, credentials in URLs, and this user's and host's names are taken out.
void redact(Observations& observations, const Redaction& redaction);

// The same for one text.
std::string redact(std::string_view text, const Redaction& redaction);

// Puts this machine's folders, home and user name back into a stored path or argument. The name of a folder
// that `redaction` does not give stays as it is.
std::string restore_paths(std::string_view text, const Redaction& redaction);

}  // namespace assay
