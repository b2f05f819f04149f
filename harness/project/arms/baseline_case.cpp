// What one case needs of a prepared baseline.

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/object_file.hpp"
#include "harness/project/arms/baseline.hpp"
#include "harness/project/arms/baseline_cache.hpp"
#include "harness/project/arms/mirrored_build.hpp"
#include "harness/provenance/build.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

// Finds the baseline's copy of a candidate's file.
class Counterparts {
 public:
  explicit Counterparts(const Baseline& baseline)
      : baseline_(baseline),
        build_(resolved(baseline.folders.subject.build)),
        source_(resolved(baseline.folders.subject.source)) {}

  // Absent if the baseline has none, or the file is no part of the project.
  std::optional<fs::path> of(const fs::path& path) const {
    if (const BaselineTarget* target = target_making(path)) return target->baseline;
    const fs::path file = resolved(path);
    const std::array<std::pair<fs::path, fs::path>, 3> folders{
        {{build_, baseline_.folders.reference.build},
         {source_, baseline_.folders.reference.source},
         {baseline_.folders.subject.top, baseline_.folders.reference.top}}};
    for (const auto& [from, to] : folders) {
      if (!is_within(file, from)) continue;
      const fs::path copy = resolved(to / file.lexically_relative(from));
      if (is_present(copy)) return copy;
      if (build_ != source_) break;
    }
    return std::nullopt;
  }

  // Whether the file is compiled from the project, so that the candidate's must never stand in for it.
  bool is_built(const fs::path& path) const {
    if (target_making(path) != nullptr) return true;
    return is_within(resolved(path), build_) && ObjectFile::open(path);
  }

  bool is_source_file(const fs::path& path) const {
    const fs::path file = resolved(path);
    return fs::is_regular_file(file) && is_within(file, baseline_.folders.subject.top) &&
           (build_ == source_ || !is_within(file, build_)) && !is_built(path);
  }

 private:
  const BaselineTarget* target_making(const fs::path& path) const {
    for (const auto& target : baseline_.targets) {
      std::error_code ignored;
      if (fs::equivalent(target.candidate, path, ignored)) return &target;
    }
    return nullptr;
  }

  const Baseline& baseline_;
  fs::path build_;
  fs::path source_;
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

// The baseline's own folder, unless that lacks a declared input which the program finds by a relative path.
fs::path baseline_directory(const Counterparts& counterparts, const WorkloadFacts& workload,
                            const fs::path& directory) {
  for (const auto& input : workload.main.inputs) {
    const fs::path file = resolved(directory / input.path);
    if (is_within(file, directory) && !counterparts.of(file)) return directory;
  }
  return counterparts.of(directory).value_or(directory);
}

std::string with_baseline_programs(const std::string& word, const Baseline& baseline) {
  std::vector<FolderRename> programs;
  for (const auto& target : baseline.targets) {
    if (target.baseline) programs.push_back({target.candidate, *target.baseline});
  }
  return rename_folders(word, programs);
}

bool mentions_new_program(const std::string& word, const Baseline& baseline) {
  return std::any_of(baseline.targets.begin(), baseline.targets.end(), [&](const BaselineTarget& target) {
    if (target.baseline) return false;
    return rename_folders(word, {{target.candidate, ""}}) != word;
  });
}

std::optional<Command> baseline_command(const Baseline& baseline, const Command& command,
                                        const fs::path& directory, const fs::path& own_directory) {
  const Counterparts counterparts(baseline);
  Command result;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const auto file = file_in_command(command, i, directory);
    if (!file) {  // it may be a shell's script, with a program inside
      if (mentions_new_program(command[i], baseline)) return std::nullopt;
      result.push_back(with_baseline_programs(command[i], baseline));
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

// A source file among the arguments is an input, declared or not: each arm reads its own.
void declare_source_arguments(const Counterparts& counterparts, const fs::path& directory,
                              WorkloadFacts& workload) {
  for (std::size_t i = 1; i < workload.main.command.size(); ++i) {
    const auto file = file_in_command(workload.main.command, i, directory);
    if (!file || !counterparts.is_source_file(file->path) || !counterparts.of(file->path)) continue;
    const bool declared = std::any_of(
        workload.main.inputs.begin(), workload.main.inputs.end(),
        [&](const auto& input) { return resolved(directory / input.path) == resolved(file->path); });
    if (!declared) workload.main.inputs.push_back(hash_file_cached(file->path.lexically_normal()));
  }
}

bool is_part_of_candidate(const fs::path& library, const BuildFacts& candidate) {
  const fs::path program = resolved(candidate.executable);
  const auto folder = enclosing_build_folder(program);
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

bool add_baseline_arm(const Baseline& baseline, WorkloadFacts& workload) {
  const Counterparts counterparts(baseline);
  const fs::path directory =
      resolved(workload.main.working_directory.empty() ? "." : workload.main.working_directory);
  const fs::path own_directory = baseline_directory(counterparts, workload, directory);
  auto command = baseline_command(baseline, workload.main.command, directory, own_directory);
  if (!command) return false;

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
  if (baseline.cache_entry) {
    if (stamp_of_entry(*baseline.cache_entry) != baseline.cache_stamp) {
      throw Error("another run has replaced the cached baseline in {} since this one began. Run again.",
                  *baseline.cache_entry);
    }
    mark_entry_used(*baseline.cache_entry);
  }
  Identity& identity = observations.identity;
  identity.against = baseline.against;
  identity.baseline_commit = baseline.commit;
  identity.baseline_dirty = baseline.dirty;
  identity.baseline_up_to_date = baseline.up_to_date;
  if (baseline.harness) identity.harness = baseline.harness;
}

void refuse_candidate_libraries(const BuildFacts& baseline, const BuildFacts& candidate) {
  if (are_siblings(baseline, candidate)) return;
  for (const auto& library : baseline.libraries) {
    const bool shared = std::any_of(candidate.libraries.begin(), candidate.libraries.end(),
                                    [&](const Library& other) { return other.path == library.path; });
    if (!shared || !is_part_of_candidate(library.path, candidate)) continue;
    throw Error(
        "the baseline {} loads the candidate's library {}, so a change in that library would go unseen. A "
        "copied "
        "program keeps its RUNPATH, and LD_LIBRARY_PATH applies to both arms. Build the baseline in a folder "
        "of "
        "its own, as --against does.",
        baseline.executable, library.path);
  }
}

Redaction redaction_for(const Baseline& baseline) {
  const auto& [own, candidate] = baseline.folders;
  return {.main = {candidate.source, candidate.build}, .baseline = {own.source, own.build}};
}

}  // namespace assay
