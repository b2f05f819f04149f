#include "harness/workflow/replay/replay_places.hpp"

#include <algorithm>
#include <functional>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/project/arms/baseline_cache.hpp"
#include "harness/project/model/git.hpp"
#include "harness/provenance/build.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {

// A recorded program, and the commands that start it.
struct ReplayPlacer::Program {
  const BuildFacts* facts = nullptr;
  Command* command = nullptr;
  const std::string* directory = nullptr;
  bool is_wrapped = false;  // the command starts another program, which it gives this one's path

  bool is_built() const { return starts_at("${BUILD}") || starts_at("${BASELINE_BUILD}"); }
  bool in_candidate_tree() const { return starts_at("${BUILD}") || starts_at("${SOURCE}"); }
  bool in_baseline_tree() const { return starts_at("${BASELINE_BUILD}") || starts_at("${BASELINE_SOURCE}"); }
  bool starts_at(std::string_view folder) const { return facts->executable.starts_with(folder); }

  bool is_at(const fs::path& path) const {
    std::error_code error;
    return fs::is_regular_file(path, error) &&
           std::cmp_equal(fs::file_size(path, error), facts->executable_bytes) &&
           hash_file_cached(path).sha256 == facts->executable_sha256;
  }
};

namespace {

void refuse_unknown_names(const std::string& text) {
  for (const char* name : {"${SOURCE}", "${BUILD}", "${BASELINE_SOURCE}", "${BASELINE_BUILD}"}) {
    if (contains(text, name)) {
      throw Error("it needs {}; name the project with --source DIR, or its build folders with --build DIR",
                  printable(text));
    }
  }
  if (contains(text, "${SECRET}") || contains(text, "${HOST}")) {
    throw Error("it needs {}, part of which was not stored", printable(text));
  }
}

// Throws Error if the record does not hold it.
std::string stored_patch(const Observations& original, const std::optional<std::string>& digest) {
  if (!original.source_patch) {
    throw Error(
        "its tree had uncommitted changes, which were not stored, so it cannot be rebuilt; measure with "
        "--store-patch");
  }
  if (sha256(*original.source_patch) != digest)
    throw Error("its patch is not the one that identity.diff_sha256 names");
  return *original.source_patch;
}

// The source as it was measured.
Rebuild candidate_rebuild(const Observations& original, const fs::path& source) {
  const Identity& identity = original.identity;
  if (!identity.source_commit) throw Error("it names no commit to rebuild");
  Rebuild rebuild = rebuild_of(source, identity, *identity.source_commit);
  if (identity.dirty == true) rebuild.patch = stored_patch(original, identity.diff_sha256);
  return rebuild;
}

Rebuild baseline_rebuild(const Observations& original, const fs::path& source) {
  const Identity& identity = original.identity;
  if (!identity.baseline_commit || (identity.baseline_dirty == true && !identity.baseline_diff_sha256)) {
    throw Error(
        "its baseline was a build folder that no commit describes; name that folder with --build DIR");
  }
  Rebuild rebuild = rebuild_of(source, identity, *identity.baseline_commit);
  if (identity.baseline_diff_sha256) rebuild.patch = stored_patch(original, identity.baseline_diff_sha256);
  if (identity.harness && identity.harness->differs_between_arms == false) rebuild.harness = identity.harness;
  return rebuild;
}

}  // namespace

ReplayPlacer::ReplayPlacer(ReplayHints hints, fs::path scratch)
    : hints_(std::move(hints)), scratch_(std::move(scratch)) {
  if (const auto around = enclosing_build_folder(fs::current_path())) hints_.builds.push_back(*around);
  for (const auto& parent : {hints_.source.value_or(fs::current_path()), fs::current_path()}) {
    for (const auto& entry : entries_of(parent)) {
      if (is_present(entry / "CMakeCache.txt")) hints_.builds.push_back(entry);
    }
  }
  known_builds_ = hints_.builds;
  for (const auto& entry : entries_of(baseline_cache_folder(fs::current_path())))
    known_builds_.push_back(entry / "build");
}

// A build folder is the recorded one if it holds the recorded program at the recorded place.
void ReplayPlacer::guess_folders(const std::vector<Program>& programs, const fs::path& project,
                                 Redaction& folders) const {
  for (const Program& program : programs) {
    const auto holds_it = [&](const fs::path& folder) {
      const Redaction guess = program.in_baseline_tree() ? Redaction{.baseline = {.build = folder}}
                                                         : Redaction{.main = {.build = folder}};
      return program.is_built() && program.is_at(restore_paths(program.facts->executable, guess));
    };
    const auto found = std::find_if(known_builds_.begin(), known_builds_.end(), holds_it);
    if (found != known_builds_.end())
      (program.in_baseline_tree() ? folders.baseline : folders.main).build = *found;
  }
  if (!folders.main.build && !hints_.builds.empty() && source_folder_of(hints_.builds[0]))
    folders.main.build = hints_.builds[0];
  folders.main.source = hints_.source;
  if (!folders.main.source && folders.main.build) folders.main.source = source_folder_of(*folders.main.build);
  if (!folders.main.source) folders.main.source = Git(fs::current_path()).top();
  if (const auto top =
          folders.main.source && !project.empty() ? Git(*folders.main.source).top() : std::nullopt)
    folders.main.source = *top / project;
  if (folders.baseline.build) folders.baseline.source = source_folder_of(*folders.baseline.build);
}

std::optional<fs::path> ReplayPlacer::find_by_hash(const Program& program, const PlacedCase& placed) const {
  fs::path recorded = restore_paths(program.facts->executable, placed.folders);
  if (program.is_at(recorded)) return recorded;
  if (program.is_at(fs::absolute(recorded.filename()))) return fs::absolute(recorded.filename());
  if (auto on_path = find_program(recorded.filename()); on_path && program.is_at(*on_path)) return on_path;
  for (const auto& folder : hints_.searched) {
    for (const auto& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
      if (program.is_at(entry.path())) return entry.path();
    }
  }
  return std::nullopt;
}

Rebuild& ReplayPlacer::shared_rebuild(Rebuild wanted) {
  const auto options = [](const Rebuild& rebuild) {
    return rebuild.recorded ? std::optional(std::pair(rebuild.recorded->configuration,
                                                      rebuild.recorded->configure_options))
                            : std::nullopt;
  };
  for (Rebuild& known : rebuilds_) {
    if (known.commit != wanted.commit || known.project != wanted.project || known.patch != wanted.patch ||
        known.harness_top != wanted.harness_top || options(known) != options(wanted) ||
        known.is_relinkable != wanted.is_relinkable)
      continue;
    known.targets.merge(wanted.targets);
    return known;
  }
  // Numbers of one width, so that both arms get paths of one length.
  wanted.folder = scratch_ / fmt::format("{:03}", rebuilds_.size());
  return rebuilds_.emplace_back(std::move(wanted));
}

// Both arms are rebuilt, never one: the other was made by another compiler, or on another machine.
void ReplayPlacer::plan_rebuilds(const Observations& original, const std::vector<Program>& programs,
                                 PlacedCase& placed) {
  const auto with_programs = [&](Rebuild rebuild, bool of_baseline) {
    for (const Program& program : programs) {
      if (!program.is_built() || program.in_baseline_tree() != of_baseline) continue;
      rebuild.recorded = *program.facts;
      rebuild.is_relinkable = (original.comparison && original.comparison->layouts) ||
                              program.facts->configure_options.contains(kVariedOptions);
      require_varied_options(rebuild);
      rebuild.targets.insert(program.facts->target.value_or(""));
      if (original.workload.test) rebuild.targets.insert("all");  // its fixtures may need any
    }
    return rebuild;
  };
  const Rebuild& candidate =
      shared_rebuild(with_programs(candidate_rebuild(original, *hints_.source), false));
  placed.folders = {.main = {candidate.source(), candidate.build()}};
  if (std::none_of(programs.begin(), programs.end(), std::mem_fn(&Program::in_baseline_tree))) return;

  Rebuild wanted = with_programs(baseline_rebuild(original, *hints_.source), true);
  if (wanted.harness) wanted.harness_top = candidate.top();
  const Rebuild& baseline = shared_rebuild(std::move(wanted));
  placed.folders.baseline = {baseline.source(), baseline.build()};
}

PlacedCase ReplayPlacer::place(const Observations& original) {
  PlacedCase placed{original.workload};
  WorkloadFacts& workload = placed.workload;
  std::vector<Program> programs;
  const auto add = [&](Arm arm, Command& command, const std::string& directory) {
    const std::optional<BuildFacts>& facts = original.arms[arm].build;
    if (!facts || command.empty()) throw Error("it does not say which program ran");
    const bool is_wrapped = (workload.test || workload.shell) && command[0] != facts->executable &&
                            std::any_of(command.begin() + 1, command.end(), [&](const std::string& word) {
                              return contains(word, facts->executable);
                            });
    programs.push_back({&*facts, &command, &directory, is_wrapped});
  };
  add(workload.main_arm(), workload.main.command, workload.main.working_directory);
  if (auto& own = workload.is_comparison() ? workload.baseline : workload.profiled; own.command) {
    add(other(workload.main_arm()), *own.command,
        own.working_directory ? *own.working_directory : workload.main.working_directory);
  }

  guess_folders(programs, recorded_project_folder(original.identity), placed.folders);
  const auto in_a_tree = [](const Program& program) {
    return program.in_candidate_tree() || program.in_baseline_tree();
  };
  const bool rebuilds =
      hints_.source && std::any_of(programs.begin(), programs.end(), [&](const Program& program) {
        return in_a_tree(program) && (hints_.rebuild || !find_by_hash(program, placed));
      });
  if (rebuilds) plan_rebuilds(original, programs, placed);

  for_each_text(workload, [&](std::string& text) { text = restore_paths(text, placed.folders); });
  move_working_directory(placed);
  for (const Program& program : programs) {
    placed.notes.push_back(rebuilds && in_a_tree(program) ? use_rebuilt(program, placed)
                                                          : use_found(program, placed));
  }
  for_each_text(workload, refuse_unknown_names);
  return placed;
}

// A folder of the other machine becomes the current one, with every path that starts there.
void ReplayPlacer::move_working_directory(PlacedCase& placed) const {
  const std::string recorded = placed.workload.main.working_directory;
  if (!hints_.working_directory && (is_present(recorded) || is_within(recorded, scratch_))) return;
  const std::string here = hints_.working_directory.value_or(fs::current_path());
  const std::vector<FolderRename> moved{{recorded, here}};
  for_each_text(placed.workload, [&](std::string& text) {
    text = recorded.starts_with('$') ? replace_all(text, recorded, here) : rename_folders(text, moved);
  });
  placed.workload.main.working_directory = here;
}

std::string ReplayPlacer::use_rebuilt(const Program& program, const PlacedCase& placed) {
  const std::string file = restore_paths(program.facts->executable, placed.folders);
  if (!program.is_wrapped) program.command->front() = file;
  return file + " will be rebuilt";
}

std::string ReplayPlacer::use_found(const Program& program, const PlacedCase& placed) const {
  if (program.is_wrapped) {
    const std::string file = restore_paths(program.facts->executable, placed.folders);
    if (program.is_at(file)) return file + " has the recorded hash";
    if (hints_.other_programs && is_present(file)) return file + " is NOT the recorded program";
    throw Error(
        "no build folder here has the recorded {}. Name one with --build DIR, or rebuild its commit with "
        "--source DIR",
        printable(program.facts->executable));
  }
  // The command stays as it was if it can: some programs act on the name that they are called by.
  std::string& word = program.command->front();
  const auto named =
      is_present(*program.directory) ? find_program(word, *program.directory) : find_program(word);
  if (named && program.is_at(*named)) return named->string() + " has the recorded hash";
  if (const auto found = find_by_hash(program, placed))
    return (word = found->string()) + " has the recorded hash";
  if (named && hints_.other_programs) return named->string() + " is NOT the recorded program";
  // The command may have moved with its working directory, while the build folder stayed.
  if (const auto in_place = restore_paths(program.facts->executable, placed.folders);
      hints_.other_programs && program.is_built() && is_present(in_place))
    return (word = in_place) + " is NOT the recorded program";
  throw Error("no program here has the hash of {} ({}){}. Name a folder that holds it with --search DIR{}{}",
              printable(program.facts->executable), printable(program.facts->executable_sha256.substr(0, 12)),
              named ? "; " + printable(named->string()) + " is another" : "",
              program.in_candidate_tree() || program.in_baseline_tree()
                  ? " or its build folder with --build DIR, or rebuild its commit with --source DIR"
                  : "",
              named ? ", or accept that one with --other-programs" : "");
}

}  // namespace assay
