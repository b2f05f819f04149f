#include "harness/provenance/source_files.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/sections/change/charging.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostSourceFiles = 200;

// What one arm's samples say of a source file.
struct SourceUse {
  std::int64_t hits = 0;
  std::set<std::string> programs;  // the build ids of the modules that hold its code, or else their paths
  fs::file_time_type built_at = fs::file_time_type::max();  // the oldest of them
};
using SourceUses = std::map<std::string, SourceUse>;

// A matched layout is linked long after its objects were compiled, so the program as built stands for it.
fs::file_time_type time_of_building(const ProfileModule& module, const std::optional<BuildFacts>& build) {
  std::vector<fs::path> files{module.path};
  if (build) {
    files.emplace_back(build->executable);
    for (const Library& library : build->libraries) files.emplace_back(library.path);
  }
  std::optional<fs::file_time_type> oldest;
  for (const fs::path& file : files) {
    if (file.filename() != files.front().filename()) continue;
    std::error_code is_gone;
    const auto time = fs::last_write_time(file, is_gone);
    if (!is_gone) oldest = std::min(oldest.value_or(time), time);
  }
  return oldest.value_or(fs::file_time_type::min());
}

SourceUses source_uses(const ArmObservations& arm, const std::optional<BuildFacts>& build) {
  if (!arm.cpu_profile) return {};
  const CpuProfile& profile = *arm.cpu_profile;
  std::vector<fs::file_time_type> built_at;
  built_at.reserve(profile.modules.size());
  for (const ProfileModule& module : profile.modules) built_at.push_back(time_of_building(module, build));

  SourceUses uses;
  std::vector<SourceUse*> use_by_frame;
  for (const ProfileFrame& frame : profile.frames) {
    SourceUse* use = frame.file && is_own_code(profile, frame) ? &uses[*frame.file] : nullptr;
    use_by_frame.push_back(use);
    if (use == nullptr) continue;
    const ProfileModule& module = profile.modules[*frame.module];
    use->programs.insert(module.build_id.value_or(module.path));
    use->built_at = std::min(use->built_at, built_at[*frame.module]);
  }
  for (const StackTotal& total : stack_totals(profile)) {
    for (const int frame : profile.stacks[total.stack].frames) {
      if (use_by_frame[frame] != nullptr) use_by_frame[frame]->hits += total.hits;
    }
  }
  return uses;
}

std::vector<std::string> most_sampled_files(const SourceUses& uses) {
  std::vector<std::string> paths;
  for (const auto& entry : uses) paths.push_back(entry.first);
  std::stable_sort(paths.begin(), paths.end(),
                   [&](const auto& a, const auto& b) { return uses.at(a).hits > uses.at(b).hits; });
  paths.resize(std::min(paths.size(), kMostSourceFiles));
  return paths;
}

// Someone who edits a file, and only then copies the old program aside, leaves a copy that is newer than the
// edit. So of two programs from one file, the older is believed only if it lies where its build put it.
bool may_be_stale_copy(const std::string& path, const SourceUse& use, const SourceUses& other_arm,
                       const std::optional<BuildFacts>& build) {
  const auto other = other_arm.find(path);
  return other != other_arm.end() && other->second.programs != use.programs &&
         use.built_at <= other->second.built_at && !(build && build->target);
}

SourceFile describe_source_file(const std::string& path, const SourceUse& use, bool with_text) {
  const auto text = path.starts_with('/') ? read_source_file(path) : std::nullopt;
  std::error_code error;
  const auto edited_at = fs::last_write_time(path, error);  // after reading, so that no edit comes in between
  if (!text || error) return {.path = path, .doubt = SourceDoubt::unreadable};
  if (edited_at > use.built_at) return {.path = path, .doubt = SourceDoubt::newer_than_program};
  return {.path = path,
          .sha256 = sha256(*text),
          .text = with_text ? std::optional(valid_utf8(*text)) : std::nullopt};
}

}  // namespace

std::string source_text_of(std::string_view bytes) { return replace_all(bytes, "\r\n", "\n"); }

std::optional<std::string> read_source_file(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || std::cmp_greater(fs::file_size(path, error), kLargestSourceBytes))
    return std::nullopt;
  const auto bytes = try_read_file(path);
  return bytes ? std::optional(source_text_of(*bytes)) : std::nullopt;
}

void describe_sampled_sources(Observations& observations, bool with_text) {
  const auto build_of = [&](Arm arm) -> const std::optional<BuildFacts>& {
    return observations.arms[arm].build ? observations.arms[arm].build : observations.main().build;
  };
  PerArm<SourceUses> uses;
  for (const Arm arm : kArms) uses[arm] = source_uses(observations.arms[arm], build_of(arm));
  for (const Arm arm : kArms) {
    auto& profile = observations.arms[arm].cpu_profile;
    if (!profile) continue;
    std::vector<SourceFile>& sources = profile->sources.emplace();
    for (const std::string& path : most_sampled_files(uses[arm])) {
      const SourceUse& use = uses[arm].at(path);
      sources.push_back(may_be_stale_copy(path, use, uses[other(arm)], build_of(arm))
                            ? SourceFile{.path = path, .doubt = SourceDoubt::shared_by_arms}
                            : describe_source_file(path, use, with_text));
    }
  }
}

}  // namespace assay
