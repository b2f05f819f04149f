#include "harness/provenance/sampled_arm.hpp"

#include "evidence/sections/change/own_calls.hpp"
#include "harness/provenance/build.hpp"

namespace assay {

SampledArm::SampledArm(const CpuProfile& profile, const std::optional<BuildFacts>& build) {
  const auto build_folder = build ? enclosing_build_folder(build->executable) : std::nullopt;
  if (build_folder) source_ = source_folder_of(*build_folder);
  for (const ProfileFrame& frame : profile.frames) {
    if (!is_own_code(profile, frame) || !frame.named) continue;
    Sighting& seen = sightings_[frame.function];
    if (frame.file && frame.line) seen.lines.emplace(*frame.file, *frame.line);
    if (frame.file) files_by_name_[fs::path(*frame.file).filename()].insert(*frame.file);
    if (!frame.inlined && frame.module) seen.module = profile.modules[*frame.module].path;
    if (seen.module) modules_.try_emplace(*seen.module, *seen.module);
  }
}

const Sighting& SampledArm::sighting(const std::string& function) const {
  static const Sighting kNone;
  const auto found = sightings_.find(function);
  return found == sightings_.end() ? kNone : found->second;
}

std::optional<fs::path> SampledArm::only_file_named(const fs::path& name) const {
  const auto found = files_by_name_.find(name);
  if (found == files_by_name_.end() || found->second.size() != 1) return std::nullopt;
  return *found->second.begin();
}

const FunctionCode* SampledArm::code_of(const std::string& function) const {
  if (const auto& module = sighting(function).module) return modules_.at(*module).find(function);
  for (const auto& [path, module] : modules_) {
    if (const FunctionCode* code = module.find(function)) return code;
  }
  return nullptr;
}

}  // namespace assay
