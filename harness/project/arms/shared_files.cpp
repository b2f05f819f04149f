#include "harness/project/arms/shared_files.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/installation.hpp"
#include "harness/project/model/file_kinds.hpp"
#include "harness/project/model/git.hpp"
#include "harness/project/model/used_files.hpp"

namespace assay {
namespace {

using FileSet = std::set<fs::path>;

constexpr std::size_t kMostRecordedFiles = 100;

// A file by its place in a project, so that another copy of the project can be asked for the same.
struct PlaceInProject {
  std::string ProjectFolders::*folder;
  fs::path below;
  std::size_t depth;  // of the folder: the deeper of two that hold a file is the one that it belongs to

  fs::path in(const ProjectFolders& project) const { return resolved(project.*folder) / below; }
};

class ProjectPlaces {
 public:
  explicit ProjectPlaces(const ProjectFolders& project) {
    for (const auto member : {&ProjectFolders::top, &ProjectFolders::source, &ProjectFolders::build}) {
      spellings_.emplace_back(member, project.*member);
      spellings_.emplace_back(member, resolved(project.*member));
    }
  }

  std::optional<PlaceInProject> of(const fs::path& file) const {
    std::optional<PlaceInProject> place;
    for (const auto& [member, folder] : spellings_) {
      const std::size_t depth = folder.native().size();
      if (!file.native().starts_with(folder.native()) || !is_within(file, folder)) continue;
      if (!place || depth > place->depth) place = {member, file.lexically_relative(folder), depth};
    }
    return place;
  }

 private:
  std::vector<std::pair<std::string ProjectFolders::*, fs::path>> spellings_;
};

// Tells the user's files from the baseline's, although either's folders may lie inside the other's.
class FileOwners {
 public:
  explicit FileOwners(const Baseline& baseline)
      : user_(baseline.user_folders.value()), baseline_(baseline.folders.reference) {}

  // Absent unless the file is the user's, or is reached through a link of theirs.
  std::optional<PlaceInProject> place_of_users(const fs::path& file) const {
    for (const fs::path& spelling : {resolved(file), file.lexically_normal()}) {
      auto place = user_.of(spelling);
      const auto own = place ? baseline_.of(spelling) : std::nullopt;
      if (place && (!own || own->depth < place->depth) && is_present(spelling)) return place;
    }
    return std::nullopt;
  }

 private:
  ProjectPlaces user_;
  ProjectPlaces baseline_;
};

// CMake and Assay serve both arms on purpose, wherever they lie.
std::vector<fs::path> places_of_instruments(const CMakeCache& cache) {
  std::vector<fs::path> prefixes{own_executable().parent_path().parent_path()};
  if (const fs::path package = cache.value("Assay_DIR"); package.is_absolute())
    prefixes.push_back(package / "../../..");
  std::vector<fs::path> places{cache.value("CMAKE_ROOT"), cache.value("Assay_SOURCE_DIR")};
  for (const auto& prefix : prefixes) {
    for (const char* part : {"bin/assay", "include/assay", "lib/assay", "lib/cmake/Assay"})
      places.push_back(prefix / part);
  }
  std::erase(places, fs::path());
  for (auto& place : places) place = resolved(place);
  std::erase_if(places, [&](const auto& place) { return is_within(resolved(cache.source_folder()), place); });
  return places;
}

// Of a link, its text: both trees' links may lead to one file.
std::string digest_of_entry(const fs::path& path) {
  if (fs::is_symlink(path)) return "link to " + fs::read_symlink(path).string();
  return fs::is_regular_file(path) ? sha256_of_file(path) : "";
}

// The tracked files that differ between the arms' trees, at their places in the candidate's. If that cannot
// be told, its top stands for them.
FileSet changed_files(const PerArm<ProjectFolders>& folders) {
  const fs::path before = resolved(folders.reference.top);
  const fs::path after = resolved(folders.subject.top);
  std::set<std::string> names;
  for (const auto& top : {before, after}) {
    const ToolResult listing = Git(top).run({"ls-files", "-z", "--recurse-submodules"});
    if (!listing.ok() || before == after) return {after};
    for (auto& name : split_at_nul(listing.out)) names.insert(std::move(name));
  }
  FileSet changed;
  for (const auto& name : names) {
    if (digest_of_entry(before / name) != digest_of_entry(after / name)) changed.insert(after / name);
  }
  return changed;
}

FileSet files_used_by_arm(const Baseline& baseline, Arm arm) {
  std::vector<std::string> targets;
  for (const auto& target : baseline.targets) {
    if (arm == Arm::subject || target.baseline) targets.push_back(target.name);
  }
  const CMakeCache cache = require_build_folder(baseline.folders[arm].build);
  return files_used_by(cache, choose_configuration(cache, baseline.configuration), targets);
}

// What the measured targets read of each arm's own tree, at its place in the candidate's. None if an
// untracked file has the name of one that an arm has or makes for itself: it may well be a copy of that.
FileSet inputs_apart_from(const std::vector<std::string>& untracked, const Baseline& baseline) {
  const FileSet shared(untracked.begin(), untracked.end());
  FileSet shared_names;
  for (const auto& file : shared) shared_names.insert(file.filename());
  FileSet inputs;
  for (const Arm arm : kArms) {
    const ProjectPlaces own(arm == Arm::subject ? baseline.copied_tree.value_or(baseline.folders.subject)
                                                : baseline.folders.reference);
    for (const auto& file : files_used_by_arm(baseline, arm)) {
      const auto place = own.of(resolved(file));
      if (!place || shared.contains(resolved(file))) continue;
      if (shared_names.contains(file.filename())) return {};
      inputs.insert(place->in(baseline.folders.subject));
    }
  }
  return inputs;
}

// Nothing says how an untracked file was made, so any changed file may be its source. Left out are prose, and
// code that the arms compile for themselves. CMake scripts, such as Conan writes, come from no code at all.
std::vector<std::string> possible_sources(const Baseline& baseline, FileSet changed,
                                          const std::vector<std::string>& untracked) {
  const bool only_scripts = std::all_of(untracked.begin(), untracked.end(),
                                        [](const std::string& file) { return file.ends_with(".cmake"); });
  const FileSet compiled = only_scripts ? FileSet{} : inputs_apart_from(untracked, baseline);
  std::erase_if(changed, [&](const fs::path& file) {
    if (only_scripts && (is_code(file) || file.filename() == "CMakeLists.txt")) return true;
    return is_prose(file) || (is_code(file) && compiled.contains(file));
  });
  return {changed.begin(), changed.end()};
}

SharedFiles shared_among(const FileSet& used, const Baseline& baseline) {
  const FileOwners owners(baseline);
  std::map<fs::path, PlaceInProject> borrowed;
  for (const auto& file : used) {
    if (auto place = owners.place_of_users(file)) borrowed.emplace(place->in(*baseline.user_folders), *place);
  }
  if (borrowed.empty()) return {};
  for (const auto& instrument : places_of_instruments(require_build_folder(baseline.user_folders->build)))
    std::erase_if(borrowed, [&](const auto& entry) { return is_within(entry.first, instrument); });

  SharedFiles shared;
  std::optional<FileSet> changed;
  for (const auto& [file, place] : borrowed) {
    const fs::path own = place.in(baseline.folders.reference);
    const fs::path candidates = place.in(baseline.folders.subject);
    const auto is_same = [digest = sha256_of_file(file)](const fs::path& copy) {
      return fs::is_regular_file(copy) && sha256_of_file(copy) == digest;
    };
    const bool has_own = is_present(own) && !owners.place_of_users(own);
    if (has_own && is_same(own) && (!is_present(candidates) || is_same(candidates))) continue;
    if (!changed) changed = changed_files(baseline.folders);
    (has_own || changed->contains(candidates) ? shared.differing : shared.untracked).push_back(file);
  }
  if (!shared.untracked.empty())
    shared.changed_sources = possible_sources(baseline, *changed, shared.untracked);
  return shared;
}

}  // namespace

SharedFiles files_shared_by_build(const Baseline& baseline) {
  FileSet used = files_used_by_arm(baseline, Arm::reference);
  // Where the candidate is a commit too, the user's files are no more its own than the baseline's.
  if (baseline.folders.subject.top != baseline.user_folders->top) {
    const ProjectPlaces candidate(baseline.folders.subject);
    for (const auto& file : files_used_by_arm(baseline, Arm::subject)) {
      if (!candidate.of(resolved(file))) used.insert(file);
    }
  }
  return shared_among(used, baseline);
}

std::vector<std::string> files_to_watch(const Baseline& baseline) {
  const ProjectFolders& user = baseline.user_folders.value();
  std::vector<std::string> files;
  if (const auto model = BuildModel::read(user.build, baseline.configuration)) {
    for (const ModelTarget& target : model->linked_targets()) {
      if (!target.name.starts_with("assay")) files.push_back(*target.artifact);
    }
  }
  const fs::path own = baseline.folders.reference.top;
  if (own == user.top) return files;
  for (const fs::path name : split_at_nul(Git(own).run({"ls-files", "-z", "--recurse-submodules"}).out)) {
    const bool is_data = !is_code(name) && !is_prose(name) && name.filename() != "CMakeLists.txt";
    const fs::path file = user.top / name;
    if (is_data && fs::is_regular_file(file) && fs::is_regular_file(own / name) &&
        digest_of_entry(file) != digest_of_entry(own / name))
      files.push_back(file);
  }
  return files;
}

std::optional<SharedFiles> files_shared_by_case(const Baseline& baseline, const std::vector<Library>& loaded,
                                                const std::set<fs::path>& opened) {
  if (!baseline.user_folders) return std::nullopt;
  SharedFiles shared = baseline.shared;
  FileSet used = opened;
  for (const auto& library : loaded) used.insert(library.path);
  for (const auto& file : shared.untracked) used.erase(file);
  const SharedFiles more = shared_among(used, baseline);
  for (const auto list : {&SharedFiles::differing, &SharedFiles::untracked, &SharedFiles::changed_sources}) {
    std::set<std::string> files((shared.*list).begin(), (shared.*list).end());
    files.insert((more.*list).begin(), (more.*list).end());
    if (list != &SharedFiles::changed_sources) shared.count += std::ssize(files);
    (shared.*list)
        .assign(files.begin(), std::next(files.begin(), std::min(files.size(), kMostRecordedFiles)));
  }
  return shared.count > 0 ? std::optional(std::move(shared)) : std::nullopt;
}

}  // namespace assay
