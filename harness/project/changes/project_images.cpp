#include "harness/project/changes/project_images.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/os/host.hpp"
#include "harness/profilers/symbols/function_name.hpp"
#include "harness/project/changes/build_flags.hpp"
#include "harness/project/changes/link_survey.hpp"
#include "harness/project/changes/loader_view.hpp"
#include "harness/project/model/used_files.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

BuildModel model_of(const Baseline& baseline, Arm arm) {
  const CMakeCache cache = require_build_folder(baseline.folders[arm].build);
  auto model = BuildModel::read(cache.build_folder(), choose_configuration(cache, baseline.configuration));
  if (!model) throw Error("CMake has not described the build in {}", baseline.folders[arm].build);
  return std::move(*model);
}

std::optional<std::string> differing_library(const ImageFile& one, const ImageFile& other) {
  const auto [ones, others] = std::ranges::mismatch(one.libraries, other.libraries);
  if (ones == one.libraries.end() && others == other.libraries.end()) return std::nullopt;
  const bool is_missing = others == other.libraries.end() ||
                          (ones != one.libraries.end() && std::ranges::count(other.libraries, *ones) == 0);
  return is_missing ? *ones : *others;
}

// One arm's code of one image, or why there is none.
struct SurveyedCode {
  const ImageFile* file = nullptr;  // null unless it is wanted
  std::optional<LinkSurvey> survey;
  std::optional<CodeGraph> graph;
  std::string obstacle = "Assay has not linked it";
};

std::vector<PerArm<SurveyedCode>> survey_images(const Baseline& baseline, const ArmFolders& folders,
                                                const std::deque<ProjectImage>& images) {
  const TemporaryFolder work;
  std::vector<PerArm<SurveyedCode>> codes(images.size());
  std::vector<SurveyedCode*> linked;
  std::vector<ToolCall> calls;
  for (const Arm arm : kArms) {
    const auto recipes = link_recipes(baseline.folders[arm].build);
    for (std::size_t i = 0; i < images.size(); ++i) {
      const ProjectImage& image = images[i];
      if (arm == Arm::reference && (!image.baseline || image.has_same_code())) continue;
      SurveyedCode& code = codes[i][arm];
      code.file = arm == Arm::subject ? &image.candidate : &*image.baseline;
      const auto recipe = std::ranges::find(recipes, code.file->elf.path().native(), &LinkRecipe::output);
      if (recipe == recipes.end()) continue;
      try {
        calls.push_back(code.survey.emplace(*recipe, work.path() / std::to_string(calls.size())).call());
        linked.push_back(&code);
      } catch (const Error& error) {
        code.obstacle = error.what();
      }
    }
  }
  const auto results = run_tools(calls, usable_cores());
  for (std::size_t i = 0; i < linked.size(); ++i) {
    try {
      linked[i]->graph = linked[i]->survey->read(results.at(i), *linked[i]->file, folders);
    } catch (const Error& error) {
      linked[i]->obstacle = error.what();
    }
  }
  return codes;
}

// Throws Error if a function could run unseen.
void list_functions(const Fingerprints& code, const std::map<std::size_t, int>& changes,
                    ProjectImage& image) {
  std::map<std::uint64_t, ImageFunction> functions;
  const auto& sections = code.graph().sections;
  for (std::size_t i = 0; i < sections.size(); ++i) {
    const auto change = changes.find(i);
    const ImageFunction function{code.of(i),
                                 change == changes.end() ? std::nullopt : std::optional(change->second)};
    for (const std::uint64_t entry : sections[i].entries) {
      if (!functions.emplace(image.candidate.offset_of_code(sections[i].address + entry), function).second)
        throw Error("two of its functions have one address");
    }
  }
  const std::uint64_t start = image.candidate.elf.header().e_entry;
  if (!image.candidate.libraries[0].empty() && !functions.contains(image.candidate.offset_of_code(start)))
    throw Error("it starts in no function");
  for (const auto& [offset, function] : functions) {
    image.entries.push_back(offset);
    image.functions.push_back(function);
  }
  image.facts.functions = std::ssize(functions);
}

// Throws Error, and changes nothing, if that cannot be done.
void compare_functions(const PerArm<SurveyedCode>& codes, int index, std::deque<ProjectImage>& images,
                       CodeChanges& changes) {
  ProjectImage& image = images[static_cast<std::size_t>(index)];
  for (const Arm arm : kArms) {
    if (codes[arm].file != nullptr && !codes[arm].graph) throw Error("{}", codes[arm].obstacle);
  }
  const Fingerprints now(*codes.subject.graph);
  const LoaderView view(image.candidate, now);
  if (!codes.reference.graph) {
    list_functions(now, {}, image);
    image.frame = view.fingerprint();
    return;
  }
  const Fingerprints before(*codes.reference.graph);
  const auto differences = differing_functions(before, now);
  std::map<std::size_t, int> indices;
  for (std::size_t i = 0; i < differences.size(); ++i) {
    if (differences[i].change != CodeChange::removed)
      indices[differences[i].section] = static_cast<int>(changes.functions.size() + i);
  }
  list_functions(now, indices, image);
  image.frame = view.fingerprint();
  for (const auto& [at, change, data] : differences) {
    const bool is_removed = change == CodeChange::removed;
    const CodeSection& section = (is_removed ? before : now).graph().sections[at];
    changes.functions.push_back({function_name(section.symbol), index, change,
                                 data.empty() ? std::nullopt : std::optional(function_name(data))});
    changes.ranges.push_back({section.address, is_removed ? 0 : section.size});
  }
  std::vector<const ImageFile*> files;
  for (const ProjectImage& each : images) files.push_back(&each.candidate);
  if (auto subject = view.difference_from(LoaderView(*image.baseline, before), files))
    image.facts.doubts.push_back({DoubtKind::loader, std::move(*subject)});
}

}  // namespace

std::deque<ProjectImage> compare_image_files(const Baseline& baseline, const ArmFolders& folders) {
  const BuildModel before = model_of(baseline, Arm::reference);
  const BuildModel now = model_of(baseline, Arm::subject);
  std::deque<ProjectImage> images;
  for (const ModelTarget& target : now.linked_targets()) {
    const fs::path file = resolved(*target.artifact);
    if (!ObjectFile::open(file)) continue;
    ProjectImage& image = images.emplace_back(ProjectImage{
        {.path = file, .candidate_sha256 = hash_file_cached(file).sha256}, ImageFile(file, folders)});
    image.frame = fingerprint_of(image.candidate.code_sha256 + join(image.candidate.libraries, "\n"));
    // By its place, since that is how the baseline's processes find it.
    const auto old_file = folders.in_baseline(file);
    if (!old_file || !before.target(target.name) || !ObjectFile::open(*old_file)) continue;
    image.baseline.emplace(resolved(*old_file), folders);
    image.facts.baseline_sha256 = hash_file_cached(*old_file).sha256;
    if (auto flag = differing_flag({&before, &now}, target.name, folders))
      image.facts.doubts.push_back({DoubtKind::flags, std::move(*flag)});
    if (auto library = differing_library(*image.baseline, image.candidate))
      image.facts.doubts.push_back({DoubtKind::libraries, std::move(*library)});
  }
  return images;
}

std::set<std::string> unbuilt_images(const Baseline& baseline) {
  std::set<std::string> names;
  for (const ModelTarget& target : model_of(baseline, Arm::subject).linked_targets()) {
    if (!is_present(*target.artifact) && !target.name.starts_with("assay"))
      names.insert(target.artifact->filename());
  }
  return names;
}

std::set<fs::path> files_compiled_for(const Baseline& baseline) {
  const CMakeCache cache = require_build_folder(baseline.folders.subject.build);
  std::vector<std::string> targets;
  for (const BaselineTarget& target : baseline.targets) targets.push_back(target.name);
  std::set<fs::path> files;
  for (const fs::path& file :
       files_used_by(cache, choose_configuration(cache, baseline.configuration), targets))
    files.insert(file.lexically_normal());
  return files;
}

CodeChanges compare_image_functions(const Baseline& baseline, const ArmFolders& folders,
                                    std::deque<ProjectImage>& images) {
  const auto codes = survey_images(baseline, folders, images);
  CodeChanges changes;
  for (std::size_t i = 0; i < images.size(); ++i) {
    ProjectImage& image = images[i];
    const bool differs = image.baseline && !image.has_same_code();
    // Moving a function can change its speed, and only matched layouts take that out of the verdict.
    if (!baseline.layouts) {
      if (differs) image.facts.doubts.push_back({DoubtKind::placement});
      continue;
    }
    try {
      compare_functions(codes[i], static_cast<int>(i), images, changes);
    } catch (const Error& error) {
      if (differs) image.facts.doubts.push_back({DoubtKind::not_comparable, error.what()});
    }
  }
  return changes;
}

}  // namespace assay
