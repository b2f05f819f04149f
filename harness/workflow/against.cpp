#include "harness/workflow/against.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/assessment.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/project/arms/debug_copy.hpp"
#include "harness/project/model/emulator.hpp"

namespace assay {
namespace {

Command emulator_for(const Baseline& baseline, const std::string& target) {
  const CMakeCache cache = require_build_folder(baseline.folders.subject.build);
  const auto model = BuildModel::read(cache.build_folder(), baseline.configuration);
  return emulator_of(cache, (model ? model->target(target) : std::nullopt).value_or(ModelTarget{}));
}

}  // namespace

bool reads_from(const fs::path& build_folder, const WorkloadFacts& workload) {
  Command words = workload.main.command;
  for (const auto& command : {workload.setup, workload.cleanup}) {
    if (command) words.insert(words.end(), command->begin(), command->end());
  }
  for (const auto& input : workload.main.inputs) words.push_back(input.path);
  for (const auto& [name, value] : workload.environment) words.push_back(value);
  return std::ranges::any_of(words, [&](const std::string& word) {
    const fs::path path = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    return contains(path.native(), "/") &&
           is_within(resolved(workload.main.working_directory / path), resolved(build_folder));
  });
}

void refuse_other_than_program(const BaselineRequest& request, const std::string& name) {
  const CMakeCache cache = require_build_folder(request.build_folder);
  const BuildModel model = require_build_model(cache, choose_configuration(cache, request.configuration));
  const auto target = model.target(name);
  if (!target || target->type == "EXECUTABLE") return;
  auto programs = model.target_names();
  std::erase_if(programs,
                [&](const std::string& other) { return model.target(other)->type != "EXECUTABLE"; });
  throw Error("the target {} is not a program. This build's programs are: {}", printable(name),
              programs.empty() ? "none" : abbreviate(join(programs, ", "), 300));
}

void compare_with(const Baseline& baseline, ProgramRequest& program) {
  CaseRequest& shared = program.shared;
  shared.baseline = baseline;
  if (!baseline.copied_tree) shared.build_folder = baseline.folders.subject.build;
  shared.configuration = baseline.configuration;
  add_baseline_arm(baseline, shared.workload);
}

void use_target(const Baseline& baseline, const std::string& target, ProgramRequest& program) {
  WorkloadFacts& workload = program.shared.workload;
  const BaselineTarget& files = baseline.target(target);
  if (!files.baseline) {
    throw Error(
        "{} has no target {}, so there is nothing to compare with. If this change adds it, name the "
        "files that do so with --harness.",
        printable(baseline.against), printable(target));
  }
  Command start = emulator_for(baseline, target);
  if (!start.empty() && workload.kind == WorkloadKind::command && has_callables(files.candidate))
    workload.kind = WorkloadKind::callable;
  start.push_back(files.candidate);
  workload.main.command.insert(workload.main.command.begin(), start.begin(), start.end());
  compare_with(baseline, program);
  if (!workload.is_comparison()) {
    throw Error(
        "an argument of {} is another program of the candidate's build, which the baseline has not built. "
        "Register the command with assay_add_workload, which builds every target that it names.",
        printable(target));
  }
}

void compare_target_against(BaselineRequest request, const std::string& target, ProgramRequest& program) {
  const MachineLock lock;  // a build disturbs another run's measurement
  refuse_other_than_program(request, target);
  request.needs_own_targets = reads_from(request.build_folder, program.shared.workload);
  use_target(prepare_baseline(request), target, program);
}

void compare_tests_against(BaselineRequest request, ProgramRequest& program) {
  const MachineLock lock;
  request.tests = {program.tests.value()};
  request.needs_own_targets = reads_from(request.build_folder, program.shared.workload);
  compare_with(prepare_baseline(request), program);
}

void build_own_tests(const std::vector<std::string>& targets, ProgramRequest& program) {
  const MachineLock lock;
  CaseRequest& shared = program.shared;
  const CMakeCache cache = require_build_folder(shared.build_folder.value());
  shared.build_folder = cache.build_folder();
  shared.configuration = choose_configuration(cache, shared.configuration);
  bring_up_to_date(*shared.build_folder, shared.configuration, targets);
  build_for_tests(cache, shared.configuration, {program.tests.value()}, *shared.build_folder);
}

void discard_layouts_of(const std::optional<Baseline>& baseline) {
  if (baseline && baseline->layouts) discard_layouts(*baseline->layouts);
}

void prepare_to_profile(const Baseline& baseline, const Observations& observations) {
  const Plan& plan = observations.plan;
  if (!observations.comparison || observations.failure || plan.profile == ProfileKind::none) return;
  if (interrupt_signal() != 0) return;
  const Experiment result = assess_experiment(observations, kNewestEdition);
  if (plan.profile || (result.change != Change::none_shown && result.unit == Unit::nanoseconds)) {
    provide_debug_information(baseline);
  }
}

}  // namespace assay
