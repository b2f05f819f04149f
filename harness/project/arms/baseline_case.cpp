// What one case needs of a prepared baseline.

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/object_file.hpp"
#include "harness/project/arms/baseline.hpp"
#include "harness/project/arms/baseline_cache.hpp"
#include "harness/project/arms/mirrored_build.hpp"
#include "harness/project/model/mentioned_files.hpp"
#include "harness/provenance/build.hpp"
#include "harness/provenance/file_facts.hpp"
#include "harness/runner/output_files.hpp"

namespace assay {
namespace {

// Finds one build's copy of another's file.
class Counterparts {
 public:
  // From the candidate to the baseline.
  static Counterparts in_baseline(const Baseline& baseline) {
    Counterparts result(baseline.folders.subject, baseline.folders.reference);
    if (baseline.copied_tree) result.other_build_ = resolved(baseline.user_folders->build);
    for (const auto& target : baseline.targets)
      result.programs_.push_back({target.candidate, target.baseline});
    return result;
  }

  // From the user's build folder to the candidate's copy.
  static Counterparts in_copy(const Baseline& baseline) {
    Counterparts result(*baseline.user_folders, baseline.folders.subject);
    for (const auto& target : baseline.targets) result.programs_.push_back({*target.own, target.candidate});
    return result;
  }

  // What an earlier run has left there is no input, so the words that name these stay as they are.
  void leave_outputs_alone(const WorkloadFacts& workload) {
    outputs_ = output_paths(workload, workload.main_arm(), kScratchMark);
  }
  bool is_output(const fs::path& path) const {
    return std::ranges::any_of(outputs_,
                               [&](const fs::path& each) { return is_within(resolved(path), each); });
  }

  // Absent if there is none, or the file is no part of the project.
  std::optional<fs::path> of(const fs::path& path) const {
    if (const Program* program = program_at(path)) return program->copy;
    const fs::path file = resolved(path);
    const std::array<std::pair<fs::path, fs::path>, 3> folders{
        {{build_, to_.build}, {source_, to_.source}, {top_, to_.top}}};
    for (const auto& [from, to] : folders) {
      if (!is_within(file, from)) continue;
      fs::path copy = resolved(to / file.lexically_relative(from));
      if (is_present(copy)) return copy;
      if (build_ != source_) break;
    }
    return std::nullopt;
  }

  // Whether the file is compiled from the project, so that the candidate's must never stand in for it.
  bool is_built(const fs::path& path) const {
    return program_at(path) != nullptr || (is_in_a_build(resolved(path)) && ObjectFile::open(path));
  }

  bool is_source_file(const fs::path& path) const {
    const fs::path file = resolved(path);
    return fs::is_regular_file(file) && is_within(file, top_) &&
           (build_ == source_ || other_build_ == source_ || !is_in_a_build(file)) && !is_built(path);
  }

  // A script or a setting with the copies of the files that it mentions. Absent if a measured program has
  // none. Folders stay, since a copy may lack what is in them.
  std::optional<std::string> with_files(const std::string& word) const {
    if (const auto equals = word.find('=');
        equals != std::string::npos && is_search_path(word.substr(0, equals)))
      return word.substr(0, equals + 1) + with_search_folders(word.substr(equals + 1));
    std::vector<FolderRename> renames;
    for (const std::string& file : files_mentioned_in(word)) {
      if (const auto copy = of(file); copy && !is_output(file)) renames.push_back({file, *copy});
    }
    for (const auto& [file, copy] : programs_) {
      if (!copy && rename_folders(word, {{file, ""}}) != word) return std::nullopt;
      if (copy) renames.push_back({file, *copy});
    }
    return rename_folders(word, renames);
  }

 private:
  static bool is_search_path(std::string_view variable) {
    return variable == "PATH" || variable == "LD_LIBRARY_PATH";
  }

  // Each folder's copy comes first. What that lacks is still found in the user's own.
  std::string with_search_folders(const std::string& list) const {
    std::vector<std::string> folders;
    for (std::string& folder : split(list, ':')) {
      const auto copy = folder.starts_with('/') ? of(folder) : std::nullopt;
      if (copy && *copy != resolved(folder)) folders.push_back(*copy);
      const bool is_assays = copy && other_build_ && is_within(folder, build_);
      if (!is_assays) folders.push_back(std::move(folder));
    }
    return join(folders, ":");
  }
  struct Program {
    std::string file;
    std::optional<std::string> copy;
  };

  Counterparts(const ProjectFolders& from, ProjectFolders to)
      : build_(resolved(from.build)), source_(resolved(from.source)), top_(from.top), to_(std::move(to)) {}

  bool is_in_a_build(const fs::path& file) const {
    return is_within(file, build_) || (other_build_ && is_within(file, *other_build_));
  }

  const Program* program_at(const fs::path& path) const {
    for (const Program& program : programs_) {
      std::error_code ignored;
      if (fs::equivalent(program.file, path, ignored)) return &program;
    }
    return nullptr;
  }

  fs::path build_;
  std::optional<fs::path> other_build_;
  fs::path source_;
  fs::path top_;
  ProjectFolders to_;
  std::vector<Program> programs_;
  std::vector<fs::path> outputs_;
};

// The file that a word such as `data/a.txt` or `--input=data/a.txt` names.
struct NamedFile {
  std::string option;
  std::string spelling;
  fs::path path;
};

std::optional<NamedFile> file_named_by(const std::string& word, const fs::path& directory) {
  const std::size_t start = word.starts_with('-') ? word.find('=') + 1 : 0;
  NamedFile file{word.substr(0, start), word.substr(start), directory / word.substr(start)};
  // A plain word such as `test` is more likely a subcommand than the folder of that name.
  std::error_code ignored;
  const bool found =
      contains(file.spelling, "/") ? is_present(file.path) : fs::is_regular_file(file.path, ignored);
  if (!found) return std::nullopt;
  return file;
}

// A program's name without a slash is looked up on PATH, not in the working directory.
std::optional<NamedFile> file_in_command(const Command& command, std::size_t index,
                                         const fs::path& directory) {
  if (index == 0 && !contains(command[0], "/")) return std::nullopt;
  return file_named_by(command[index], directory);
}

// The other build's own folder, unless that lacks a declared input which the program finds by a relative
// path.
fs::path counterpart_directory(const Counterparts& counterparts, const WorkloadFacts& workload,
                               const fs::path& directory) {
  for (const auto& input : workload.main.inputs) {
    const fs::path file = resolved(directory / input.path);
    if (input.path != workload.standard_input && is_within(file, directory) && !counterparts.of(file))
      return directory;
  }
  return counterparts.of(directory).value_or(directory);
}

std::optional<Command> counterpart_command(const Counterparts& counterparts, const Command& command,
                                           const fs::path& directory, const fs::path& own_directory) {
  Command result;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const auto file = file_in_command(command, i, directory);
    if (!file) {  // it may be a shell's script, with a program inside
      auto word = counterparts.with_files(command[i]);
      if (!word) return std::nullopt;
      result.push_back(std::move(*word));
      continue;
    }
    if (counterparts.is_output(file->path)) {
      result.push_back(command[i]);
      continue;
    }
    const auto copy = counterparts.of(file->path);
    if (!copy && counterparts.is_built(file->path)) return std::nullopt;
    const fs::path wanted = copy.value_or(file->path.lexically_normal());
    const bool spelling_holds = resolved(own_directory / file->spelling) == resolved(wanted);
    result.push_back(spelling_holds ? command[i] : file->option + wanted.string());
  }
  return result;
}

// The variables, set-up and clean-up that differ in the other build. What names a program that it lacks
// stays.
InvocationChanges counterpart_surroundings(const Counterparts& counterparts, const WorkloadFacts& workload) {
  const auto moved = [&](const std::string& word) { return counterparts.with_files(word).value_or(word); };
  const auto if_changed = [&](const std::optional<Command>& command) {
    std::optional<Command> words = command;
    if (words) std::ranges::transform(*words, words->begin(), moved);
    return words != command ? words : std::nullopt;
  };
  InvocationChanges changes{.setup = if_changed(workload.setup), .cleanup = if_changed(workload.cleanup)};
  for (const auto& [name, value] : workload.environment) {
    if (std::ranges::count(workload.secret_environment, name) > 0) continue;
    std::string own = moved(fmt::format("{}={}", name, value)).substr(name.size() + 1);
    if (own == value) continue;
    if (!changes.environment) changes.environment.emplace();
    (*changes.environment)[name] = std::move(own);
  }
  return changes;
}

// A source file among the arguments is an input, declared or not: each arm reads its own.
void declare_source_arguments(const Counterparts& counterparts, const fs::path& directory,
                              WorkloadFacts& workload) {
  for (std::size_t i = 1; i < workload.main.command.size(); ++i) {
    const auto file = file_in_command(workload.main.command, i, directory);
    if (!file || counterparts.is_output(file->path)) continue;
    if (!counterparts.is_source_file(file->path) || !counterparts.of(file->path)) continue;
    const bool declared = std::any_of(
        workload.main.inputs.begin(), workload.main.inputs.end(),
        [&](const auto& input) { return resolved(directory / input.path) == resolved(file->path); });
    if (!declared) workload.main.inputs.push_back(hash_file_cached(file->path.lexically_normal()));
  }
}

void require_stamp(const fs::path& entry, const std::optional<std::string>& stamp, std::string_view content) {
  if (stamp_of_entry(entry) != stamp)
    throw Error("another run has replaced the cached {} in {} since this one began. Run again.", content,
                entry.string());
  mark_entry_used(entry);
}

bool is_part_of_candidate(const fs::path& library, const BuildFacts& candidate,
                          const std::optional<fs::path>& own_build) {
  const fs::path program = resolved(candidate.executable);
  const auto folder = own_build && is_within(library, resolved(*own_build)) ? resolved(*own_build)
                                                                            : enclosing_build_folder(program);
  if (!folder) return library.parent_path() == program.parent_path();
  if (enclosing_build_folder(library) != folder) return false;
  const auto model = BuildModel::read(*folder, candidate.configuration.value_or(""));
  return !model || model->target_that_builds(library);  // not, say, a package manager's download
}

// Two different programs of one build may share its libraries.
bool are_siblings(const BuildFacts& baseline, const BuildFacts& candidate) {
  const fs::path first = resolved(baseline.executable);
  const fs::path second = resolved(candidate.executable);
  if (first == second) return true;
  if (baseline.executable_sha256 == candidate.executable_sha256) return false;
  if (candidate.target && !baseline.target) return false;
  return enclosing_build_folder(first).value_or(first.parent_path()) ==
         enclosing_build_folder(second).value_or(second.parent_path());
}

}  // namespace

// What only the user's build folder has, such as data that no measured target makes, is still read from
// there.
void move_to_copy(const Baseline& baseline, WorkloadFacts& workload) {
  Counterparts counterparts = Counterparts::in_copy(baseline);
  counterparts.leave_outputs_alone(workload);
  Invocation& main = workload.main;
  const fs::path directory = resolved(main.working_directory.empty() ? "." : main.working_directory);
  const fs::path own_directory = counterpart_directory(counterparts, workload, directory);
  auto command = counterpart_command(counterparts, main.command, directory, own_directory);
  if (!command) return;
  main.command = std::move(*command);
  const InvocationChanges changes = counterpart_surroundings(counterparts, workload);
  if (changes.setup) workload.setup = changes.setup;
  if (changes.cleanup) workload.cleanup = changes.cleanup;
  if (changes.environment) {
    for (const auto& [name, value] : *changes.environment) workload.environment[name] = value;
  }
  if (own_directory != directory) main.working_directory = own_directory;
  const auto is_in_copy = [&](const fs::path& file) {
    return is_within(file, baseline.folders.subject.build);
  };
  for (HashedFile& input : main.inputs) {
    const auto copy = counterparts.of(directory / input.path);
    if (!copy || !is_in_copy(*copy)) continue;
    if (workload.standard_input == input.path) workload.standard_input = *copy;
    input.path = *copy;
  }
}

bool add_baseline_arm(const Baseline& baseline, WorkloadFacts& workload) {
  if (baseline.copied_tree) move_to_copy(baseline, workload);
  Counterparts counterparts = Counterparts::in_baseline(baseline);
  counterparts.leave_outputs_alone(workload);
  const fs::path directory =
      resolved(workload.main.working_directory.empty() ? "." : workload.main.working_directory);
  const fs::path own_directory = counterpart_directory(counterparts, workload, directory);
  auto command = counterpart_command(counterparts, workload.main.command, directory, own_directory);
  if (!command) return false;

  workload.baseline = counterpart_surroundings(counterparts, workload);
  workload.baseline.command = std::move(command);
  if (own_directory != directory) workload.baseline.working_directory = own_directory;
  declare_source_arguments(counterparts, directory, workload);
  std::vector<HashedFile> inputs;
  for (const auto& input : workload.main.inputs) {
    const auto copy = counterparts.of(directory / input.path);
    inputs.push_back(copy && fs::is_regular_file(*copy) ? hash_file_cached(*copy) : input);
  }
  if (inputs != workload.main.inputs) workload.baseline.inputs = std::move(inputs);
  return true;
}

void add_baseline_facts(const Baseline& baseline, Observations& observations) {
  if (baseline.cache_entry) require_stamp(*baseline.cache_entry, baseline.cache_stamp, "baseline");
  if (baseline.copied_tree)
    require_stamp(fs::path(baseline.copied_tree->build).parent_path(), baseline.copy_stamp, "candidate");
  Identity& identity = observations.identity;
  identity.against = baseline.against;
  identity.baseline_commit = baseline.commit;
  identity.baseline_dirty = baseline.dirty;
  identity.baseline_diff_sha256 = baseline.diff_sha256;
  identity.baseline_up_to_date = baseline.up_to_date;
  if (baseline.harness) identity.harness = baseline.harness;
}

void refuse_candidate_libraries(const BuildFacts& baseline, const BuildFacts& candidate,
                                const std::optional<fs::path>& own_build) {
  if (are_siblings(baseline, candidate)) return;
  for (const auto& library : baseline.libraries) {
    const bool shared = std::any_of(candidate.libraries.begin(), candidate.libraries.end(),
                                    [&](const Library& other) { return other.path == library.path; });
    if (!shared || !is_part_of_candidate(library.path, candidate, own_build)) continue;
    throw Error(
        "the baseline {} loads the candidate's library {}, so a change in that library would go unseen. A "
        "copied "
        "program keeps its RUNPATH, and LD_LIBRARY_PATH applies to both arms. Build the baseline in a folder "
        "of "
        "its own, as --against does.",
        baseline.executable, library.path);
  }
}

void refuse_unbuilt_libraries(const Baseline& baseline, const std::set<std::string>& missing) {
  if (missing.empty()) return;
  const auto model = BuildModel::read(baseline.folders.subject.build, baseline.configuration);
  for (const ModelTarget& target : model ? model->linked_targets() : std::vector<ModelTarget>{}) {
    if (!missing.contains(target.artifact->filename()) || is_present(*target.artifact)) continue;
    throw Error(
        "the workload tries to load the target {0}, which was not built, since nothing that is measured "
        "depends on it. Say so with add_dependencies(<the program> {0}).",
        printable(target.name));
  }
}

Redaction redaction_for(const Baseline& baseline) {
  const auto& [own, candidate] = baseline.folders;
  Redaction redaction{.main = {candidate.source, candidate.build}, .baseline = {own.source, own.build}};
  if (baseline.copied_tree)
    redaction.also_main = {baseline.copied_tree->source, baseline.user_folders->build};
  if (own.build == candidate.build) {
    redaction.baseline = {};
  } else if (baseline.is_of_working_tree) {
    redaction.also_baseline = {baseline.user_folders->source, baseline.user_folders->build};
  }
  return redaction;
}

}  // namespace assay
