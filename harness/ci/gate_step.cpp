#include <algorithm>
#include <set>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/text.hpp"
#include "harness/ci/service.hpp"
#include "harness/ci/steps.hpp"
#include "harness/os/host.hpp"
#include "harness/os/installation.hpp"
#include "harness/project/arms/cmake_build.hpp"
#include "harness/project/model/git.hpp"
#include "harness/project/model/preset.hpp"
#include "harness/workflow/ctest/ctest_manifest.hpp"
#include "harness/workflow/shards/shard.hpp"

namespace assay {
namespace {

using CommandLine = std::vector<std::string>;

ChosenBaseline prepared_baseline(const fs::path& source, const WorkFolder& work) {
  const auto text = try_read_file(work.baseline_file());
  if (!text) throw Error("no baseline has been chosen; `assay ci prepare` comes first");
  auto chosen = json::decode<ChosenBaseline>(json::parse(*text));
  if (Git(source).commit_of("HEAD") != chosen.candidate)
    throw Error("the baseline was chosen for another commit; run `assay ci prepare` again");
  return chosen;
}

// What the job has set itself stays, but for the baseline, which has been resolved.
Environment gate_environment(Environment environment, const ChosenBaseline& baseline,
                             const WorkFolder& work) {
  const auto suggest = [&](const char* name, const std::string& value) {
    if (environment[name].empty()) environment[name] = value;
  };
  environment["ASSAY_BASELINE"] = baseline.commit.value_or("");
  environment["ASSAY_CTEST_UNFILTERED"] = "1";  // so a case without a test was hidden by the project
  suggest("ASSAY_ONLY_AFFECTED", baseline.only_affected ? "1" : "0");
  suggest("ASSAY_SHARD", "1/1");  // so that a merge can judge it
  suggest("ASSAY_BASELINE_CACHE", work.cache() / "baselines");
  suggest("ASSAY_BASELINE_CACHE_SIZE", "2GiB");
  suggest("Assay_DIR", own_executable().parent_path().parent_path() / "lib/cmake/Assay");
  suggest("CMAKE_BUILD_PARALLEL_LEVEL", std::to_string(usable_cores()));
  // Assay caches the arms that it builds, but not the project's own build.
  if (find_program("ccache")) {
    suggest("CMAKE_C_COMPILER_LAUNCHER", "ccache");
    suggest("CMAKE_CXX_COMPILER_LAUNCHER", "ccache");
    suggest("CCACHE_DIR", work.cache() / "ccache");
    suggest("CCACHE_MAXSIZE", "500M");
  }
  return environment;
}

// Benchmarks are often left out of the default target.
std::set<std::string> registered_targets(const fs::path& build) {
  std::set<std::string> targets;
  for (const auto& entry : manifests_by_name(build)) {
    const auto words = read_manifest(entry.second.front());
    for (std::size_t i = 0; i + 1 < words.size() && words[i] != "--"; ++i) {
      if (words[i] == "--target") targets.insert(words[++i]);
    }
  }
  return targets;
}

class ShardGate {
 public:
  ShardGate(const ShardRequest& request, const ChosenBaseline& baseline, const WorkFolder& work)
      : request_(request), work_(work), source_(resolved(request.source)) {
    Environment environment = current_environment();
    build_ = resolved(request.build.value_or("build"));
    if (request.preset) {
      ConfigurePreset preset = resolve_preset(source_, *request.preset);
      if (preset.build_folder && !request.build) build_ = *preset.build_folder;
      environment = std::move(preset.environment);
    }
    environment_ = gate_environment(without_service_access(std::move(environment)), baseline, work);
  }

  // Leaves the evidence in `out`.
  GateEnding run(const fs::path& out) const {
    if (!configure()) return GateEnding::not_configured;
    const std::string configuration =
        choose_configuration(require_build_folder(build_), request_.configuration);
    if (!build(configuration)) return GateEnding::not_built;

    const fs::path evidence = build_ / "assay-evidence";
    const auto earlier_runs = entries_of(evidence);
    const bool has_passed = test(configuration);
    bool has_evidence = false;
    for (const fs::path& run : entries_of(evidence)) {
      if (!fs::is_directory(run) || std::ranges::count(earlier_runs, run) > 0) continue;
      fs::copy(run, out / run.filename(), fs::copy_options::recursive | fs::copy_options::skip_symlinks);
      has_evidence = true;
    }
    if (!has_evidence) return GateEnding::not_measured;
    return has_passed ? GateEnding::passed : GateEnding::failed;
  }

 private:
  bool succeeds(const CommandLine& command) const { return run_into_log(command, environment_) == 0; }

  bool configure() const {
    if (!is_present(build_)) make_ignored_folder(build_);
    CommandLine command{"cmake", "-S", source_, "-B", build_};
    const bool has_build_type =
        !read_cmake_cache(build_).value_or(CMakeCache{}).value("CMAKE_BUILD_TYPE").empty();
    if (request_.preset) {
      command.push_back("--preset=" + *request_.preset);
    } else if (!has_build_type || !request_.configuration.empty()) {
      command.push_back("-DCMAKE_BUILD_TYPE=" +
                        (request_.configuration.empty() ? "Release" : request_.configuration));
    }
    command.insert(command.end(), request_.cmake_options.begin(), request_.cmake_options.end());
    return succeeds(command);
  }

  bool build(const std::string& configuration) const {
    CommandLine command{"cmake", "--build", build_};
    if (!configuration.empty()) command.insert(command.end(), {"--config", configuration});
    if (!succeeds(command)) return false;
    const auto targets = registered_targets(build_);
    command.emplace_back("--target");
    command.insert(command.end(), targets.begin(), targets.end());
    return targets.empty() || succeeds(command);
  }

  bool test(const std::string& configuration) const {
    CommandLine command{"ctest",
                        "--test-dir",
                        build_,
                        "-L",
                        "^perf$",
                        "--no-tests=error",
                        "--output-junit",
                        work_.junit_file(),
                        "--output-on-failure"};
    if (!configuration.empty()) command.insert(command.end(), {"-C", configuration});
    if (const auto jobs = environment_variable("ASSAY_JOBS")) command.insert(command.end(), {"-j", *jobs});
    return succeeds(command);
  }

  const ShardRequest& request_;
  const WorkFolder& work_;
  fs::path source_;
  fs::path build_;
  Environment environment_;
};

}  // namespace

int gate_shard(const ShardRequest& request, const WorkFolder& work) {
  const fs::path out = work.shards() / std::to_string(shard_from_environment().value_or(Shard{}).index);
  remove_tree(out);
  const ChosenBaseline baseline = prepared_baseline(request.source, work);
  GateOutcome outcome{.baseline = baseline.choice};
  write_outcome(out, outcome);  // stands if this step is killed
  outcome.ending = ShardGate(request, baseline, work).run(out);
  write_outcome(out, outcome);
  return outcome.ending == GateEnding::passed ? 0 : 1;
}

}  // namespace assay
