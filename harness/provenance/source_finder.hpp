#pragma once

#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/source.hpp"
#include "harness/project/model/git.hpp"

namespace assay {

// Finds the text that a profile's source file had, in one project folder of the reader's or in its git
// history. The evidence may be a stranger's, so its paths are only hints: nothing outside the folder is
// opened, nor anything hidden or special, and a text is given only if it has the recorded digest.
class SourceFinder {
 public:
  // With `redacts`, each text is made fit to be posted, as a stored one is.
  SourceFinder(const fs::path& folder, bool redacts);

  // Null if it is not there. The text lives as long as this does.
  const std::string* find(const SourceFile& file, const SourceFacts& source);

 private:
  std::optional<std::string> in_folder(const SourceFile& file);
  std::optional<std::string> in_commit(const SourceFile& file, const std::string& commit);
  // Those with the file's name, from the folder. An empty commit stands for the work tree.
  std::vector<std::string> tracked_namesakes(const SourceFile& file, const std::string& commit);

  fs::path folder_;
  Git git_;
  bool redacts_;
  std::map<std::string, std::vector<std::string>> tracked_;  // by commit
  std::map<std::string, std::optional<std::string>> texts_;  // by digest
};

}  // namespace assay
