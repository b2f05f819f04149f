#include "harness/project/arms/baseline.hpp"

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/sections/provenance/flags.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/project/arms/checkout.hpp"
#include "harness/project/arms/mirrored_build.hpp"
#include "harness/project/arms/shared_files.hpp"
#include "harness/project/model/revision.hpp"
#include "harness/project/model/used_files.hpp"
#include "harness/provenance/source.hpp"

namespace assay {
namespace {

using TargetFiles = std::map<std::string, fs::path>;

// CTest runs its tests in the build folder, while the user wrote the path where the shell was.
std::optional<fs::path> find_baseline_folder(const std::string& against, const CMakeCache& candidate) {
  const fs::path shell = environment_variable("PWD").value_or(".");
  for (const auto& start : {fs::current_path(), shell, candidate.build_folder(), candidate.source_folder()}) {
    if (is_present(start / against / "CMakeCache.txt")) return resolved(start / against);
  }
  return std::nullopt;
}

fs::path top_of(const fs::path& source) { return Git(source).top().value_or(resolved(source)); }

bool has_stable_layout(const BuildModel& model, const std::vector<BaselineTarget>& targets) {
  for (const auto& target : targets) {
    for (const auto& group : model.target(target.name).value_or(ModelTarget{}).compile_groups) {
      if (group.language != "C" && group.language != "CXX") continue;
      if (std::find(group.flags.begin(), group.flags.end(), kStableLayoutFlag) == group.flags.end())
        return false;
    }
  }
  return true;
}

// Brings a folder of the user's up to date.
TargetFiles build_in_place(const fs::path& folder, const std::string& configuration,
                           std::vector<std::string> targets, const std::vector<TestSelection>& tests) {
  const BuildModel model = bring_up_to_date(folder, configuration, targets);
  if (tests.empty()) return files_of_targets(model, targets);
  const CMakeCache cache = require_build_folder(folder);
  std::ranges::move(build_for_tests(cache, configuration, tests, folder), std::back_inserter(targets));
  return files_of_targets(require_build_model(cache, configuration), targets);
}

// Where the same files are in a build that CMake has not described, going by their place in the candidate's.
TargetFiles files_at_same_places(const Baseline& baseline) {
  TargetFiles files;
  for (const auto& target : baseline.targets) {
    const fs::path place = fs::path(target.candidate).lexically_relative(baseline.folders.subject.build);
    files[target.name] = fs::path(baseline.folders.reference.build) / place;
  }
  return files;
}

// Building a folder that shares the candidate's source would turn it into the candidate.
TargetFiles take_folder_as_found(const CMakeCache& cache, const BaselineRequest& request,
                                 Baseline& baseline) {
  baseline.up_to_date = false;
  const auto model =
      BuildModel::read(cache.build_folder(), choose_configuration(cache, baseline.configuration));
  TargetFiles files = model ? files_of_targets(*model, request.targets) : files_at_same_places(baseline);
  for (const auto& [name, file] : files) {
    if (is_present(file)) continue;
    throw Error(
        "the baseline {0} has not built {1}, and Assay does not build a folder that shares the candidate's "
        "source. Run `cmake --build {0} --target {1}`, or name the baseline by its revision.",
        baseline.folders.reference.build, name);
  }
  return files;
}

TargetFiles use_build_folder(const fs::path& folder, const BaselineRequest& request, Baseline& baseline) {
  if (folder == resolved(request.build_folder)) {
    throw Error("the baseline {} is the candidate's own build folder", folder.string());
  }
  const CMakeCache cache = require_build_folder(folder);
  baseline.folders.reference = {cache.source_folder(), cache.build_folder(), top_of(cache.source_folder())};
  if (resolved(baseline.folders.reference.source) == resolved(baseline.folders.subject.source)) {
    return take_folder_as_found(cache, request, baseline);
  }

  // Configured first, so that a target which its source has gained since is not taken for a new one.
  const std::string configuration = choose_configuration(cache, baseline.configuration);
  BuildModel model = require_build_model(cache, configuration);
  if (!std::ranges::all_of(request.targets,
                           [&](const std::string& name) { return model.target(name).has_value(); })) {
    run_cmake({cache.cmake_program(), "-S", cache.source_folder(), "-B", cache.build_folder()},
              "configure the baseline");
    model = require_build_model(cache, configuration);
  }
  std::vector<std::string> existing = request.targets;
  std::erase_if(existing, [&](const std::string& name) { return !model.target(name); });
  TargetFiles files = build_in_place(folder, configuration, existing, request.tests);

  const SourceFacts source = describe_source(cache.source_folder());
  baseline.commit = source.source_commit;
  baseline.dirty = source.dirty;
  if (baseline.harness) baseline.harness = compare_harness(*baseline.harness, baseline.folders.reference.top);
  return files;
}

TargetFiles build_revision(const MirrorRequest& request, Baseline& baseline) {
  try {
    const Mirror mirror = build_mirror(request);
    baseline.folders.reference = {mirror.source, mirror.build, mirror.top};
    baseline.harness = mirror.harness;
    baseline.cache_entry = mirror.entry;
    baseline.cache_stamp = mirror.stamp;
    return mirror.files;
  } catch (const BuildFailure& failure) {
    throw BuildFailure(
        "the baseline {} does not build: {}\nIf it lacks files that the benchmark needs, declare them as "
        "HARNESS "
        "(--harness FILE); if the harness needs newer code, choose a later baseline. A build folder that you "
        "prepared can be the baseline too.",
        printable(baseline.against), failure.what());
  }
}

void set_candidate_files(const TargetFiles& files, Baseline& baseline) {
  baseline.targets.clear();
  for (const auto& [name, file] : files) baseline.targets.push_back({.name = name, .candidate = file});
}

// The user's own build keeps its flags; an aligned copy of it is measured instead.
void use_aligned_candidate(MirrorRequest request, Baseline& baseline) {
  request.commit.reset();
  request.harness.reset();
  const Mirror mirror = build_mirror(request);
  baseline.folders.subject.build = mirror.build;
  set_candidate_files(mirror.files, baseline);
}

// The project's compile errors are shown with the user's paths, by the build that follows. If that has none,
// the fault was the copy's.
std::optional<Mirror> use_relinkable_candidate(MirrorRequest request, Baseline& baseline) {
  request.commit.reset();
  try {
    Mirror mirror = build_mirror(request);
    TargetFiles own;
    for (const auto& target : baseline.targets) {
      if (!mirror.files.contains(target.name) && std::ranges::count(request.targets, target.name) > 0)
        throw Error("it lacks the target {}", printable(target.name));
      own[target.name] = target.candidate;
    }
    // The user's folder may not know the targets that tests need.
    for (const auto& [name, file] : mirror.files)
      own.emplace(name, baseline.folders.subject.build / file.lexically_relative(mirror.build));
    set_candidate_files(mirror.files, baseline);
    for (auto& target : baseline.targets) target.own = own.at(target.name);
    baseline.folders.subject.build = mirror.build;
    baseline.copied_tree = {mirror.source, mirror.build, mirror.top};
    baseline.copy_stamp = mirror.stamp;
    return mirror;
  } catch (const Error& error) {
    if (interrupt_signal() != 0) throw;
    baseline.layout_obstacle =
        fmt::format("a copy of the candidate cannot be built, though its own folder can: {}.",
                    first_error_in(error.what()).value_or(split_lines(error.what()).at(0)));
    return std::nullopt;
  }
}

void set_baseline_files(const TargetFiles& files, Baseline& baseline) {
  for (auto& target : baseline.targets) {
    if (const auto file = files.find(target.name); file != files.end()) target.baseline = file->second;
  }
}

Baseline begin_baseline(const BaselineRequest& request, const CMakeCache& candidate) {
  if (trim(request.against).empty()) throw Error("the baseline is empty: give a revision or a build folder");
  Baseline baseline{.against = request.against,
                    .configuration = choose_configuration(candidate, request.configuration),
                    .folders = {.subject = {candidate.source_folder(), candidate.build_folder(),
                                            top_of(candidate.source_folder())}}};
  baseline.user_folders = baseline.folders.subject;
  if (!request.harness.empty())
    baseline.harness = describe_harness(candidate.source_folder(), request.harness);
  return baseline;
}

// Reads the candidate's cache anew, since building it may have configured it again.
MirrorRequest mirror_request(const BaselineRequest& request, const Baseline& baseline) {
  MirrorRequest mirror{.candidate = require_build_folder(request.build_folder),
                       .candidate_top = baseline.folders.subject.top,
                       .configuration = baseline.configuration,
                       .targets = request.targets,
                       .commit = baseline.commit,
                       .harness = baseline.harness,
                       .tests = request.tests};
  mirror.stable_layout = request.stable_layout || mirror.candidate.is_on("ASSAY_STABLE_LAYOUT");
  mirror.is_relinkable = request.layouts ? request.layouts == LayoutMode::matched : !mirror.stable_layout;
  return mirror;
}

// An ignored script, such as a `local.cmake`, configures the user's build as its cache does. So both arms get
// it.
void add_local_settings_to_harness(const BaselineRequest& request, Baseline& baseline) {
  const ProjectFolders& user = baseline.user_folders.value();
  std::vector<fs::path> scripts = ignored_scripts_read_by(require_build_folder(user.build), user.top);
  if (scripts.empty()) return;
  scripts.insert(scripts.end(), request.harness.begin(), request.harness.end());
  baseline.harness = describe_harness(user.source, scripts);
}

void offer_layouts(const BaselineRequest& request, Baseline& baseline) {
  baseline.layouts =
      new_layout_request({baseline.folders.reference.build, baseline.folders.subject.build}, request.seed);
}

void build_candidate_and_revision(const BaselineRequest& request, Baseline& baseline) {
  const auto build_own = [&] {
    return build_in_place(request.build_folder, baseline.configuration, request.targets, request.tests);
  };
  const auto own_model = [&] {
    return model_with_targets(request.build_folder, baseline.configuration, request.targets);
  };
  set_candidate_files(
      request.needs_own_targets ? build_own() : files_of_targets(own_model(), request.targets), baseline);
  add_local_settings_to_harness(request, baseline);
  MirrorRequest mirror = mirror_request(request, baseline);
  const auto copy = mirror.is_relinkable ? use_relinkable_candidate(mirror, baseline) : std::nullopt;
  // The candidate runs in the user's tree, where only their own build brings such files up to date.
  if (copy && copy->writes_into_source && !request.needs_own_targets) build_own();
  if (!copy) {
    if (!request.needs_own_targets) set_candidate_files(build_own(), baseline);
    mirror = mirror_request(request, baseline);
    mirror.is_relinkable = false;
    if (mirror.stable_layout && !has_stable_layout(own_model(), baseline.targets))
      use_aligned_candidate(mirror, baseline);
  }
  set_baseline_files(build_revision(mirror, baseline), baseline);
  if (mirror.is_relinkable) offer_layouts(request, baseline);
}

}  // namespace

const BaselineTarget& Baseline::target(const std::string& name) const {
  for (const auto& known : targets) {
    if (known.name == name) return known;
  }
  throw Error("the target {} makes no program", printable(name));
}

Baseline prepare_baseline(const BaselineRequest& request) {
  // Mistakes in the request are reported before anything is built.
  const CMakeCache candidate = require_build_folder(request.build_folder);
  Baseline baseline = begin_baseline(request, candidate);
  const auto folder = find_baseline_folder(request.against, candidate);
  if (!folder) {
    baseline.commit = resolve_revision(Git(require_repository(candidate.source_folder())), request.against);
  } else if (request.stable_layout) {
    throw Error("a stable layout needs a revision as the baseline: Assay does not change the flags of {}",
                folder->string());
  } else if (request.layouts == LayoutMode::matched) {
    throw Error("matched layouts need a revision as the baseline: Assay does not change the flags of {}",
                folder->string());
  }

  if (folder) {
    set_candidate_files(
        build_in_place(request.build_folder, baseline.configuration, request.targets, request.tests),
        baseline);
    set_baseline_files(use_build_folder(*folder, request, baseline), baseline);
  } else {
    build_candidate_and_revision(request, baseline);
  }
  baseline.shared = files_shared_by_build(baseline);
  baseline.watched = files_to_watch(baseline);
  return baseline;
}

Baseline prepare_commits(const BaselineRequest& request, const std::string& candidate_commit,
                         const std::string& series) {
  Baseline baseline = begin_baseline(request, require_build_folder(request.build_folder));
  baseline.commit = resolve_revision(Git(baseline.folders.subject.top), request.against);
  MirrorRequest mirror = mirror_request(request, baseline);
  mirror.lane = "baseline of " + series;
  const TargetFiles baseline_files = build_revision(mirror, baseline);

  mirror.lane = "candidate of " + series;
  mirror.commit = candidate_commit;
  const Mirror candidate = build_mirror(mirror);
  for (const auto& target : request.targets) {
    if (candidate.files.contains(target)) continue;
    throw BuildFailure("commit {} has no target named '{}'", candidate_commit.substr(0, 10),
                       printable(target));
  }
  baseline.folders.subject = {candidate.source, candidate.build, candidate.top};
  set_candidate_files(candidate.files, baseline);
  set_baseline_files(baseline_files, baseline);
  if (mirror.is_relinkable) offer_layouts(request, baseline);
  baseline.shared = files_shared_by_build(baseline);
  return baseline;
}

json::Value to_json(const Baseline& baseline) { return json::encode(baseline); }

Baseline baseline_from_json(const json::Value& value) { return json::decode<Baseline>(value); }

}  // namespace assay
