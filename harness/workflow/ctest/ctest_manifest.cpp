#include "harness/workflow/ctest/ctest_manifest.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"

namespace assay {

fs::path ctest_folder_of(const fs::path& build_folder) { return build_folder / "assay-ctest"; }

std::vector<fs::path> manifests_in(const fs::path& index) {
  std::vector<fs::path> manifests;
  for (const auto& name : read_manifest(index)) manifests.push_back(index.parent_path() / name);
  return manifests;
}

std::map<std::string, std::vector<fs::path>> manifests_by_name(const fs::path& build_folder) {
  std::map<std::string, std::vector<fs::path>> manifests;
  for (const auto& configuration : entries_of(ctest_folder_of(build_folder))) {
    if (!is_present(configuration / "index")) continue;
    for (const auto& manifest : manifests_in(configuration / "index"))
      manifests[registered_name(manifest)].push_back(manifest);
  }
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
