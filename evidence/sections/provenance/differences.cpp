#include "evidence/sections/provenance/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "evidence/base/text.hpp"
#include "evidence/sections/provenance/flags.hpp"

namespace assay {
namespace {

using Differences = std::vector<BuildDifference>;
using FlagList = std::vector<std::string>;
using ValuesByName = std::map<std::string, std::string>;

std::string file_name_in(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string as_if_candidate(std::string_view text) { return replace_all(text, "${BASELINE_", "${"); }

// Assay's client comes from wherever each arm got Assay, and is no part of what is compared.
bool belongs_to_assay(std::string_view name) {
  return name.starts_with("assay_") || name.starts_with("libassay") || name.starts_with("ASSAY_") ||
         name == "Assay" || name == "assay";
}

// What registering a target adds to its lines. The change that registers it is alone in having these.
class OwnFlags {
 public:
  OwnFlags(const BuildFacts& baseline, const BuildFacts& candidate, const Edition& edition)
      : are_compared_(edition.former.flags_of_hooks_are_compared) {
    for (const BuildFacts* build : {&baseline, &candidate}) {
      for (const BuildLine& line : build->lines) {
        for (const std::string& flag : flag_words(line)) note_installation(flag);
      }
    }
  }

  // CMake spells an option for the linker in one of two ways.
  bool has(std::string_view flag) const {
    if (belongs_to_assay(file_name_in(std::string(flag)))) return true;
    if (are_compared_) return false;
    if (flag.starts_with("-Wl,")) flag.remove_prefix(4);
    return flag.starts_with("--wrap=_ZN9benchmark") || flag.starts_with("--undefined=assay_") ||
           flag == "-Xlinker" || flag == "-ldl" || includes_.contains(as_if_candidate(flag));
  }

 private:
  // Each library of an installed Assay brings the headers beside it.
  void note_installation(const std::string& flag) {
    if (const auto end = flag.rfind("/lib/assay/libassay_"); end != std::string::npos)
      includes_.insert("-isystem" + as_if_candidate(flag.substr(0, end)) + "/include");
  }

  bool are_compared_;
  std::set<std::string> includes_;
};

bool is_compared_flag(const std::string& flag, const OwnFlags& own) {
  return !leaves_code_unchanged(flag) && !flag.starts_with("-Wl,-rpath") && !own.has(flag);
}

// For each target and step, its lines. There are several if some sources have flags of their own.
std::map<std::pair<std::string, std::string>, std::set<FlagList>> lines_by_target(const BuildFacts& build,
                                                                                  const OwnFlags& own) {
  std::map<std::pair<std::string, std::string>, std::set<FlagList>> lines;
  for (const auto& line : build.lines) {
    FlagList flags;
    for (const auto& flag : flag_words(line)) {
      if (is_compared_flag(flag, own)) flags.push_back(as_if_candidate(flag));
    }
    // The arms may get this one in different ways, and so at different places. It means nothing to a linker.
    if (std::erase(flags, kStableLayoutFlag) > 0 && line.step != "link")
      flags.emplace_back(kStableLayoutFlag);
    for (const auto& target : line.targets.empty() ? FlagList{""} : line.targets) {
      // The programs are compared with each other even if their targets have different names.
      if (target == build.target || !belongs_to_assay(target)) {
        lines[{target == build.target ? "" : target, line.step}].insert(flags);
      }
    }
  }
  return lines;
}

std::string flags_only_in(const std::set<FlagList>& these, const std::set<FlagList>& others) {
  std::set<std::string> seen;
  for (const auto& line : others) seen.insert(line.begin(), line.end());
  FlagList only;
  for (const auto& line : these) {
    std::copy_if(line.begin(), line.end(), std::back_inserter(only),
                 [&](const auto& flag) { return seen.insert(flag).second; });
  }
  return join(only, " ");
}

std::string whole_lines(const std::set<FlagList>& lines) {
  FlagList texts;
  for (const auto& line : lines) texts.push_back(join(line, " "));
  return join(texts, "; ");
}

// Targets that differ in the same way share a row.
void add_merged(BuildDifference difference, Differences& differences) {
  for (auto& known : differences) {
    if (known.kind != difference.kind || known.baseline != difference.baseline ||
        known.candidate != difference.candidate) {
      continue;
    }
    if (!contains(", " + known.subject + ",", ", " + difference.subject + ",")) {
      known.subject += ", " + difference.subject;
    }
    return;
  }
  differences.push_back(std::move(difference));
}

void add_line_differences(const BuildFacts& baseline, const BuildFacts& candidate, const Edition& edition,
                          Differences& differences) {
  if (!baseline.flags_from || baseline.flags_from != candidate.flags_from) return;
  const OwnFlags own(baseline, candidate, edition);
  const auto before = lines_by_target(baseline, own);
  for (const auto& [key, lines] : lines_by_target(candidate, own)) {
    const auto old_lines = before.find(key);  // a library that only one arm has shows in the link line
    if (old_lines == before.end() || old_lines->second == lines) continue;
    BuildDifference difference{
        .kind = key.second == "link" ? DifferenceKind::link_flags : DifferenceKind::compile_flags,
        .subject = key.first.empty() ? candidate.target.value_or("the program") : key.first,
        .baseline = flags_only_in(old_lines->second, lines),
        .candidate = flags_only_in(lines, old_lines->second)};
    if (difference.baseline.empty() && difference.candidate.empty()) {  // the same flags, in another order
      difference.baseline = whole_lines(old_lines->second);
      difference.candidate = whole_lines(lines);
    }
    add_merged(std::move(difference), differences);
  }
}

void add_changed_values(DifferenceKind kind, const ValuesByName& baseline, const ValuesByName& candidate,
                        Differences& differences) {
  for (const auto& [name, value] : candidate) {
    const auto old_value = baseline.find(name);
    if (old_value == baseline.end() || belongs_to_assay(name)) continue;
    if (as_if_candidate(old_value->second) != value)
      differences.push_back({kind, name, old_value->second, value});
  }
}

// The libraries that the project does not build itself, by name without a version.
ValuesByName foreign_libraries(const BuildFacts& build) {
  ValuesByName libraries;
  for (const auto& library : build.libraries) {
    const std::string name = file_name_in(library.path);
    if (library.code_sha256 || belongs_to_assay(name)) continue;
    libraries[name.substr(0, name.find(".so"))] = fmt::format("{} ({})", name, library.sha256.substr(0, 12));
  }
  return libraries;
}

ValuesByName dependency_versions(const BuildFacts& build) {
  ValuesByName versions;
  for (const auto& dependency : build.dependencies) {
    if (dependency.version) versions[dependency.name] = *dependency.version;
    if (dependency.archive && !contains(dependency.archive->path, "BUILD}/") && !dependency.version) {
      versions[dependency.name] = dependency.archive->sha256.substr(0, 12);
    }
  }
  return versions;
}

std::multiset<std::string> code_hashes(const BuildFacts& build) {
  std::multiset<std::string> hashes{build.code_sha256.value_or(build.executable_sha256)};
  if (build.interpreter) hashes.insert(build.interpreter->sha256);
  for (const auto& library : build.libraries) hashes.insert(library.code_sha256.value_or(library.sha256));
  return hashes;
}

// With each declared input named by its content, and other files as from the candidate's `directory`.
std::vector<std::string> comparable_arguments(const Command& command, const std::vector<HashedFile>& inputs,
                                              const std::string& directory) {
  std::vector<std::string> arguments;
  for (std::size_t i = 1; i < command.size(); ++i) {
    std::string argument = command[i];
    for (const auto& input : inputs) {
      if (!input.path.empty()) argument = replace_all(argument, input.path, input.sha256);
    }
    arguments.push_back(replace_all(argument, directory + "/", ""));
  }
  return arguments;
}

bool has_two_tests(const WorkloadFacts& workload) {
  return workload.test && workload.baseline.test && workload.test->name != workload.baseline.test->name;
}

std::string value_of_option(const BuildFacts& build, const std::string& name) {
  const auto found = build.configure_options.find(name);
  return found == build.configure_options.end() ? "" : as_if_candidate(found->second);
}

}  // namespace

bool are_variants(const BuildFacts& baseline, const BuildFacts& candidate) {
  const auto names = split(
      value_of_option(baseline, kVariedOptions) + ";" + value_of_option(candidate, kVariedOptions), ';');
  return std::ranges::any_of(names, [&](const std::string& name) {
    const std::string value = value_of_option(candidate, name);
    return value_of_option(baseline, name) != value || contains(value, "${SECRET}");
  });
}

bool reads_other_files(const WorkloadFacts& workload) {
  const auto name_of_input = [](const HashedFile& file) { return file_name_in(file.path); };
  return workload.baseline.inputs && !std::ranges::equal(workload.main.inputs, *workload.baseline.inputs, {},
                                                         name_of_input, name_of_input);
}

Differences build_differences(const Observations& observations, const Edition& edition) {
  if (!observations.baseline().build || !observations.main().build) return {};
  const BuildFacts& baseline = *observations.baseline().build;
  const BuildFacts& candidate = *observations.main().build;
  Differences differences;
  if (baseline.compiler && candidate.compiler && baseline.compiler != candidate.compiler &&
      baseline.flags_from == candidate.flags_from) {
    differences.push_back({DifferenceKind::compiler, "", *baseline.compiler, *candidate.compiler});
  }
  if (baseline.configuration && candidate.configuration &&
      baseline.configuration != candidate.configuration) {
    differences.push_back(
        {DifferenceKind::configuration, "", *baseline.configuration, *candidate.configuration});
  }
  add_line_differences(baseline, candidate, edition, differences);
  ValuesByName options = candidate.configure_options;
  // These show in the configuration and the real lines, without the flags that Assay adds to a copy.
  std::erase_if(options, [](const auto& option) {
    const std::string& name = option.first;
    return name == "CMAKE_BUILD_TYPE" || (name.starts_with("CMAKE_") && contains(name, "_FLAGS"));
  });
  add_changed_values(DifferenceKind::option, baseline.configure_options, options, differences);
  add_changed_values(DifferenceKind::library, foreign_libraries(baseline), foreign_libraries(candidate),
                     differences);
  add_changed_values(DifferenceKind::dependency, dependency_versions(baseline),
                     dependency_versions(candidate), differences);
  return differences;
}

bool inputs_differ(const WorkloadFacts& workload) {
  if (!workload.baseline.inputs) return false;
  return !std::equal(workload.main.inputs.begin(), workload.main.inputs.end(),
                     workload.baseline.inputs->begin(), workload.baseline.inputs->end(),
                     [](const HashedFile& a, const HashedFile& b) { return a.sha256 == b.sha256; });
}

bool arms_are_identical(const Observations& observations) {
  const WorkloadFacts& workload = observations.workload;
  if (!observations.main().build || !observations.baseline().build || !workload.is_comparison()) return false;
  const bool differs_in_setting =
      workload.baseline.case_name || (workload.alternatives == true && !observations.identity.against &&
                                      (workload.baseline.environment || workload.baseline.setup));
  if (differs_in_setting || has_two_tests(workload)) return false;
  return code_hashes(*observations.main().build) == code_hashes(*observations.baseline().build) &&
         !inputs_differ(workload) &&
         comparable_arguments(workload.main.command, workload.main.inputs, workload.main.working_directory) ==
             comparable_arguments(*workload.baseline.command,
                                  workload.baseline.inputs.value_or(workload.main.inputs),
                                  workload.main.working_directory);
}

}  // namespace assay
