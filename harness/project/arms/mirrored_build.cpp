#include "harness/project/arms/mirrored_build.hpp"

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "harness/project/arms/baseline_cache.hpp"
#include "harness/project/arms/checkout.hpp"
#include "harness/project/arms/mirrored_options.hpp"
#include "harness/project/arms/object_cache.hpp"
#include "harness/project/arms/tree_copy.hpp"
#include "harness/project/model/revision.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

// Written once an entry is checked out and configured, and removed before either changes.
constexpr const char* kEntryStateFile = "state.json";

// Changes when entries that an earlier Assay made would be wrong.
constexpr const char* kEntryFormat = "3";

struct EntryState {
  std::string commit;
  std::string options_sha256;
  std::optional<HarnessFacts> harness;
  std::optional<TreeListing> tree;

  void describe(auto& field) {
    field("commit", commit, "What is checked out; empty for a build of the user's own tree.");
    field("options_sha256", options_sha256, "SHA-256 of CMake's arguments.");
    field("harness", harness, "What is laid over it.");
    field("tree", tree, "What was copied, for a copy of the user's own tree.");
  }
};

std::optional<EntryState> read_entry_state(const fs::path& entry) {
  try {
    return json::decode<EntryState>(json::parse(read_file(entry / kEntryStateFile)));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string harness_content(const std::optional<HarnessFacts>& harness) {
  std::string content;
  for (const auto& file : harness.value_or(HarnessFacts{}).files) content += file.sha256 + file.path + "\n";
  return content;
}

std::string toolchain_of(const CMakeCache& cache) {
  std::string toolchain = cache.compiler("C").value_or("") + cache.compiler("CXX").value_or("");
  for (const char* tool : {"CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER", "CMAKE_TOOLCHAIN_FILE"}) {
    const fs::path file = cache.value(tool);
    if (fs::is_regular_file(file)) toolchain += hash_file_cached(resolved(file)).sha256;
  }
  return toolchain;
}

// Whatever would make old object files wrong without the build tool noticing.
std::string entry_key(const MirrorRequest& request) {
  const CMakeCache& cache = request.candidate;
  std::vector<std::string> parts{kEntryFormat,
                                 cache.source_folder(),
                                 cache.build_folder(),
                                 cache.cmake_version(),
                                 cache.value("CMAKE_GENERATOR"),
                                 cache.value("CMAKE_BUILD_TYPE"),
                                 request.stable_layout ? "aligned" : "",
                                 request.is_relinkable ? "relinkable" : "",
                                 request.lane.value_or(request.commit.value_or("own tree")),
                                 toolchain_of(cache)};
  return join(parts, "\n");
}

// Builds of one project with one toolchain share it, whatever their commits and build folders.
std::string objects_key(const MirrorRequest& request) {
  return join({kEntryFormat, "objects", request.candidate_top, toolchain_of(request.candidate)}, "\n");
}

std::string mirror_name(const MirrorRequest& request) {
  if (request.name) return *request.name;
  if (request.commit) return "commit " + request.commit->substr(0, 10);
  if (request.is_relinkable) return "the candidate";
  return request.stable_layout ? "an aligned copy of the candidate" : "a copy of the candidate with -g";
}

std::vector<std::string> configure_command(const MirrorRequest& request, const Mirror& mirror,
                                           std::optional<CMakeCache> first_attempt = {}) {
  std::vector<std::string> command{request.candidate.cmake_program(), "-S", mirror.source, "-B",
                                   mirror.build};
  const MirrorFolders folders{request.candidate_top, mirror.top, mirror.build, std::move(first_attempt),
                              mirror.objects};
  for (auto& option :
       mirrored_options(request.candidate, folders, {request.stable_layout, request.is_relinkable})) {
    command.push_back(std::move(option));
  }
  return command;
}

// First with its own packages alone, then with the candidate's in place of those that it could not provide.
void configure_mirror(const MirrorRequest& request, const Mirror& mirror) {
  const auto configure = [&](const std::vector<std::string>& command) {
    fs::remove(mirror.build / "CMakeCache.txt");  // object files stay, but no earlier setting may
    run_cmake(command, "configure " + mirror_name(request));
  };
  const auto with_loans = [&] {
    return configure_command(request, mirror, read_cmake_cache(mirror.build).value_or(CMakeCache{}));
  };
  const auto first = configure_command(request, mirror);
  try {
    configure(first);
  } catch (const BuildFailure&) {
    if (with_loans() == first) throw;
  }
  if (const auto second = with_loans(); second != first) configure(second);
}

bool has_same_source(const EntryState& state, const EntryState& wanted) {
  return state.commit == wanted.commit && state.tree == wanted.tree &&
         harness_content(state.harness) == harness_content(wanted.harness);
}

bool has_only_edits(const MirrorRequest& request, const EntryState& state, const EntryState& wanted) {
  if (state.tree && wanted.tree) return differ_only_by_edits(*state.tree, *wanted.tree);
  return harness_content(state.harness) == harness_content(wanted.harness) &&
         differ_only_by_edits(request.candidate_top, state.commit, wanted.commit);
}

// `before` is what is there, if it may stay.
void provide_source(const MirrorRequest& request, const EntryState* before, EntryState& wanted,
                    const Mirror& mirror) {
  if (wanted.tree) {
    if (before == nullptr) remove_tree(mirror.top);
    copy_work_tree(request.candidate_top, before != nullptr ? *before->tree : TreeListing{}, *wanted.tree,
                   mirror.top);
  } else if (request.commit) {
    check_out(request.candidate_top, *request.commit, mirror.top);
    if (request.harness)
      wanted.harness = lay_harness_over(*request.harness, request.candidate_top, mirror.top);
  }
}

// Custom commands may read files that they do not declare, so they all run again. What is then compiled again
// comes from the shared objects, unless it has really changed. No program stays, since one that is not built
// again would be stale.
void configure_after_edits(const MirrorRequest& request, const Mirror& mirror) {
  const CMakeCache cache = require_build_folder(mirror.build);
  const BuildModel model = require_build_model(cache, request.configuration);
  for (const ModelTarget& target : model.linked_targets()) {
    if (is_within(resolved(*target.artifact), mirror.entry)) fs::remove(resolved(*target.artifact));
  }
  if (model.runs_commands_for(request.tests.empty() ? request.targets : model.target_names()))
    build_targets(cache, request.configuration, {"clean"}, mirror_name(request));
  run_cmake({cache.cmake_program(), "-S", mirror.source, "-B", mirror.build},
            "configure " + mirror_name(request));
}

// Returns whether anything had to be done.
bool check_out_and_configure(const MirrorRequest& request, Mirror& mirror) {
  const auto state = read_entry_state(mirror.entry);
  EntryState wanted{request.commit.value_or("")};
  if (request.commit) wanted.harness = request.harness;
  if (!request.commit && request.is_relinkable)
    wanted.tree = list_work_tree(request.candidate_top, request.harness);
  const bool has_source = state && has_same_source(*state, wanted);
  if (has_source && wanted.harness) {
    wanted.harness->files = state->harness.value_or(HarnessFacts{}).files;
    wanted.harness->differs_between_arms = false;
  }
  mirror.harness = wanted.harness;
  const auto options_digest = [&] { return sha256(join(configure_command(request, mirror), "\n")); };
  const auto has_options = [&] {
    return state->options_sha256 == options_digest() && read_cmake_cache(mirror.build);
  };
  if (has_source && has_options()) return false;

  announce("building " + (request.commit && !request.name
                              ? commit_title(Git(request.candidate_top), *request.commit)
                              : mirror_name(request)));
  fs::remove(mirror.entry / kEntryStateFile);
  const bool is_edited =
      request.is_relinkable && state && !has_source && has_only_edits(request, *state, wanted);
  if (!has_source) provide_source(request, is_edited ? &*state : nullptr, wanted, mirror);
  mirror.harness = wanted.harness;
  if (is_edited && has_options()) {
    configure_after_edits(request, mirror);
  } else {
    // With what FetchContent has downloaded, since it would not notice that a patch file has changed.
    if (request.is_relinkable) remove_tree(mirror.build);
    request_build_model(mirror.build);
    if (request.stable_layout) provide_stable_layout_header(mirror.build);
    configure_mirror(request, mirror);
  }
  wanted.options_sha256 = options_digest();
  write_file_atomically(mirror.entry / kEntryStateFile, json::write(json::encode(wanted)));
  return true;
}

void refuse_outputs_elsewhere(const std::vector<ModelTarget>& targets, const Mirror& mirror) {
  for (const auto& target : targets) {
    if (!target.artifact || is_within(resolved(*target.artifact), mirror.entry)) continue;
    throw Error(
        "a second build would overwrite {}, since the project puts target {} outside its build folder. Make "
        "its "
        "output folder relative to CMAKE_BINARY_DIR.",
        target.artifact->string(), target.name);
  }
}

// Returns whether a target was built for the first time.
bool build_existing_targets(const MirrorRequest& request, Mirror& mirror) {
  const CMakeCache cache = require_build_folder(mirror.build);
  const BuildModel model = require_build_model(cache, request.configuration);
  std::vector<std::string> existing;
  std::copy_if(request.targets.begin(), request.targets.end(), std::back_inserter(existing),
               [&](const auto& name) { return model.target(name); });
  for (const auto& name : existing)
    refuse_outputs_elsewhere(model.with_libraries(*model.target(name)), mirror);
  if (!request.tests.empty()) {
    for (const auto& name : model.target_names()) refuse_outputs_elsewhere({*model.target(name)}, mirror);
  }
  mirror.files = files_of_targets(model, existing);
  const bool first = std::any_of(mirror.files.begin(), mirror.files.end(),
                                 [](const auto& file) { return !is_present(file.second); });
  // Also when cached: a system header or library may have changed since.
  build_targets(cache, request.configuration, existing, mirror_name(request));
  mirror.files.merge(files_of_targets(
      model, build_for_tests(cache, request.configuration, request.tests, mirror_name(request))));
  return first;
}

}  // namespace

Mirror build_mirror(const MirrorRequest& request) {
  const fs::path cache = baseline_cache_folder(request.candidate.build_folder());
  const CacheEntryLock lock(cache, entry_key(request));
  Mirror mirror{.entry = lock.folder(), .build = lock.folder() / "build"};
  std::optional<CacheEntryLock> objects;
  if (request.is_relinkable)
    mirror.objects = objects.emplace(cache, objects_key(request)).folder() / "objects";
  const auto tidy_up = [&] {
    constexpr double kObjectsPartOfCache = 0.25;
    if (objects) {
      prune_objects(mirror.objects, cache_limit_bytes() * kObjectsPartOfCache);
      objects->account();
    }
    lock.account();
    lock.evict_others();
  };
  mirror.top = request.commit || request.is_relinkable ? lock.folder() / "source" : request.candidate_top;
  const fs::path project =
      resolved(request.candidate.source_folder()).lexically_relative(request.candidate_top);
  mirror.source = resolved(mirror.top / project);
  try {
    const bool configured = check_out_and_configure(request, mirror);
    const bool built = build_existing_targets(request, mirror);
    if (configured || built) tidy_up();
  } catch (const BuildFailure&) {
    tidy_up();
    throw;
  }
  mirror.stamp = stamp_of_entry(mirror.entry).value_or("");
  if (const auto state = read_entry_state(mirror.entry); state && state->tree) {
    mirror.writes_into_source =
        holds_generated_data(mirror.top, *state->tree, fs::last_write_time(mirror.entry / kEntryStateFile));
  }
  return mirror;
}

std::optional<std::string> stamp_of_entry(const fs::path& entry) {
  const auto state = try_read_file(entry / kEntryStateFile);
  if (!state) return std::nullopt;
  return sha256(*state);
}

std::map<std::string, fs::path> files_of_targets(const BuildModel& model,
                                                 const std::vector<std::string>& targets) {
  std::map<std::string, fs::path> files;
  for (const auto& name : targets) {
    const auto target = model.target(name);
    if (target && target->artifact) files[name] = *target->artifact;
  }
  return files;
}

}  // namespace assay
