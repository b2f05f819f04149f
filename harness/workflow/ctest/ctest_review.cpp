#include "harness/workflow/ctest/ctest_review.hpp"

#include <algorithm>

#include "harness/workflow/ctest/ctest_manifest.hpp"

namespace assay {
namespace {

// That of the same configuration, if the baseline has several. Absent if it is malformed, and so gated
// nothing.
std::optional<WrittenOptions> options_in_baseline(const Registration& now,
                                                  const std::vector<fs::path>& manifests,
                                                  const Registrations& registrations,
                                                  const Baseline& baseline) {
  const auto configuration = [](const Registration& each) { return each.suite.program.shared.configuration; };
  std::optional<Registration> before;
  for (const fs::path& manifest : manifests) {
    auto other = registrations.read(manifest);
    if (other && (!before || configuration(*other) == configuration(now))) before = std::move(other);
  }
  if (!before) return std::nullopt;
  const auto renames = renames_to_own_build(baseline);
  for (auto& entry : before->written) {
    for (std::string& value : entry.second) value = rename_folders(value, renames);
  }
  return std::move(before->written);
}

// The baseline was configured with the candidate's copy of such a file, so its manifests show no change.
void add_overlaid_registrations(const HarnessFacts& harness, std::vector<WeakenedGate>& weakened) {
  for (const HarnessFile& file : harness.files) {
    const fs::path path = file.path;
    const bool is_cmake = path.filename() == "CMakeLists.txt" || path.extension() == ".cmake";
    if (is_cmake && file.baseline_sha256_before && file.baseline_sha256_before != file.baseline_sha256_after)
      weakened.push_back({WeakenedGate::Kind::laid_over_baseline, file.path});
  }
}

std::vector<WeakenedGate> weakened_gates(const Registrations& registrations, const Baseline& baseline) {
  auto manifests = manifests_by_name(baseline.folders.reference.build);
  std::vector<WeakenedGate> weakened;
  for (const Registration& now : registrations.usable) {
    const std::string& name = now.suite.program.shared.workload.name;
    if (const auto before = options_in_baseline(now, manifests[name], registrations, baseline))
      std::ranges::move(weaker_settings(name, *before, now.written), std::back_inserter(weakened));
  }
  if (baseline.harness) add_overlaid_registrations(*baseline.harness, weakened);
  return weakened;
}

}  // namespace

std::vector<FolderRename> renames_to_own_build(const Baseline& baseline) {
  const ProjectFolders& from = baseline.folders.reference;
  const ProjectFolders& to = baseline.user_folders ? *baseline.user_folders : baseline.folders.subject;
  return {{from.build, to.build}, {from.source, to.source}, {from.top, to.top}};
}

std::optional<Review> review_registrations(const Registrations& registrations, const Baseline& baseline) {
  Redaction redaction = redaction_for(baseline);
  for (const Registration& each : registrations.usable)
    add_secrets_of(each.suite.program.shared.workload, redaction);
  return review_change(registrations.usable.at(0).accept, baseline, redaction,
                       weakened_gates(registrations, baseline));
}

}  // namespace assay
