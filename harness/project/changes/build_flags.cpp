#include "harness/project/changes/build_flags.hpp"

#include <algorithm>
#include <set>

#include "evidence/sections/provenance/flags.hpp"

namespace assay {
namespace {

bool shows_in_objects_alone(const std::string& flag) {
  return leaves_code_unchanged(flag) || (flag.starts_with("${") && flag.ends_with(".a")) ||
         std::ranges::any_of(
             std::array{"-D", "-U", "-I", "-isystem", "-fmacro-prefix-map", "-ffile-prefix-map"},
             [&](const char* start) { return flag.starts_with(start); });
}

// By target.
std::map<std::string, std::set<std::string>> flags_of(const BuildModel& model, const std::string& name,
                                                      const ArmFolders& folders) {
  std::map<std::string, std::set<std::string>> flags;
  for (const ModelTarget& target : model.with_libraries(model.target(name).value())) {
    if (target.name != name && target.type != "STATIC_LIBRARY" && target.type != "OBJECT_LIBRARY") continue;
    std::vector<std::string> words = target.link_flags;
    for (const CompileGroup& group : target.compile_groups)
      words.insert(words.end(), group.flags.begin(), group.flags.end());
    auto& own = flags[target.name];
    for (const std::string& word : words) {
      // The search path is compared as the loader sees it.
      if (std::string flag = folders.neutral(word);
          !shows_in_objects_alone(flag) && !flag.starts_with("-Wl,-rpath"))
        own.insert(std::move(flag));
    }
  }
  return flags;
}

}  // namespace

std::optional<std::string> differing_flag(const PerArm<const BuildModel*>& models, const std::string& target,
                                          const ArmFolders& folders) {
  const auto before = flags_of(*models.reference, target, folders);
  for (const auto& [name, flags] : flags_of(*models.subject, target, folders)) {
    const auto old = before.find(name);
    if (old == before.end()) continue;
    std::vector<std::string> differing;
    std::ranges::set_symmetric_difference(old->second, flags, std::back_inserter(differing));
    if (!differing.empty()) return differing.front();
  }
  return std::nullopt;
}

}  // namespace assay
