#include "harness/workflow/ctest_manifest.hpp"

#include <algorithm>

#include "evidence/support/error.hpp"
#include "evidence/support/text.hpp"

namespace assay {

std::vector<fs::path> manifests_in(const fs::path& index) {
  std::vector<fs::path> manifests;
  for (const auto& name : read_manifest(index)) manifests.push_back(index.parent_path() / name);
  return manifests;
}

std::vector<std::string> read_manifest(const fs::path& manifest) {
  return split(read_file(manifest), '\x1f');
}

std::string registered_name(const fs::path& manifest) {
  const auto words = read_manifest(manifest);
  const auto option = std::find(words.begin(), words.end(), "--name");
  if (words.end() - option < 2) throw Error("{} is damaged; configure the project again", manifest.string());
  return option[1];
}

}  // namespace assay
