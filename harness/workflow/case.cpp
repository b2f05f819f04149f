#include "harness/workflow/case.hpp"

#include <algorithm>
#include <ctime>
#include <random>

#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/pairing.hpp"
#include "evidence/record/catalogue/catalogue.hpp"
#include "harness/guest/wire/clock.hpp"
#include "harness/os/host.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/job.hpp"
#include "harness/profilers/profilers.hpp"
#include "harness/project/arms/shared_files.hpp"
#include "harness/project/layouts/matched_layouts.hpp"
#include "harness/project/model/git.hpp"
#include "harness/project/model/mentioned_files.hpp"
#include "harness/provenance/build.hpp"
#include "harness/provenance/code_comparison.hpp"
#include "harness/provenance/file_facts.hpp"
#include "harness/provenance/source.hpp"
#include "harness/provenance/source_files.hpp"
#include "harness/workflow/against.hpp"
#include "harness/workflow/declared_outputs.hpp"
#include "harness/workflow/self_calibration.hpp"

namespace assay {
namespace {

std::string utc_text(std::time_t time, const char* format) {
  std::tm parts{};
  ::gmtime_r(&time, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

void hash_inputs(std::vector<HashedFile>& inputs) {
  constexpr std::int64_t kWorthRemembering = 1 << 20;
  for (auto& input : inputs) {
    if (!fs::is_regular_file(input.path)) throw Error("the input {} is not a file", printable(input.path));
    const auto bytes = static_cast<std::int64_t>(fs::file_size(input.path));
    input = bytes >= kWorthRemembering ? hash_file_cached(input.path)
                                       : HashedFile{input.path, sha256_of_file(input.path), bytes};
  }
}

void keep_profile(CpuProfile profile, ArmObservations& arm) { arm.cpu_profile = std::move(profile); }
void keep_profile(HeapProfile profile, ArmObservations& arm) { arm.heap_profile = std::move(profile); }
void keep_profile(CausalProfile profile, ArmObservations& arm) { arm.causal_profile = std::move(profile); }

// A patch is stored as it is, or it would not apply. Among variants the working tree may be the baseline.
std::optional<std::string> patch_to_store(const Identity& identity, const std::optional<Baseline>& baseline,
                                          const Redaction& redaction) {
  std::optional<std::string> patch;
  if (identity.dirty == true) {
    patch = uncommitted_changes(*redaction.main.source, *identity.source_commit);
  } else if (baseline && baseline->diff_sha256) {
    patch = uncommitted_changes(baseline->user_folders->source, *baseline->commit);
  }
  if (patch && holds_secret(*patch, redaction))
    throw Error("the uncommitted changes hold the value of a secret, so they cannot be stored");
  return patch;
}

bool is_compiled_program(const fs::path& file) {
  const ProgramFacts facts = inspect_program(file);
  return facts.format == ProgramFormat::static_elf ||
         (facts.format == ProgramFormat::dynamic_elf && facts.interpreter);
}

// A script or a shell owes nothing to the project's flags and libraries. The project's program that it is
// given does, so that one is described.
fs::path program_to_describe(const WorkloadFacts& workload, const ArmProgram& arm,
                             const std::optional<fs::path>& build_folder) {
  const auto is_built = [&](const fs::path& file) {
    return is_within(resolved(file), resolved(*build_folder)) && is_compiled_program(file);
  };
  if ((!workload.test && !workload.shell) || !build_folder || is_built(arm.program)) return arm.program;
  for (const std::string& word : arm.command) {
    const auto files = files_mentioned_in(word);
    if (const auto file = std::ranges::find_if(files, is_built); file != files.end()) return *file;
  }
  return arm.program;
}

CaseRequest with_outputs_unshared(CaseRequest request) {
  check_outputs(request.workload);
  const auto output = request.plan.concurrent ? shared_output(request.workload) : std::nullopt;
  if (!output) return request;
  if (request.plan.pairing && traits_of(*request.plan.pairing).alive_together()) {
    throw Error("in a {} both arms would write {} at once; put the output in {}",
                name_of(*request.plan.pairing), printable(*output), kScratchMark);
  }
  if (!request.workload.is_comparison() && request.plan.profile == ProfileKind::none) return request;
  request.notes.answer<bool>({"has announced shared output", *output}, [&] {
    announce(
        fmt::format("both arms write {}, so they run one at a time. An output in {} lets them run together.",
                    *output, kScratchMark));
    return true;
  });
  keep_arms_apart(request.plan);
  return request;
}

Error error_of(const Obstructed& refusal) {
  return Error("{}{}", refusal.lead,
               Wording(kNewestEdition).say("obstacle", {{"obstacle", refusal.obstacle}}));
}

}  // namespace

Redaction redaction_of(const CaseRequest& request) {
  Redaction redaction;
  if (request.baseline) {
    redaction = redaction_for(*request.baseline);
  } else {
    const WorkloadFacts& workload = request.workload;
    const auto program = find_program(workload.main.command.at(0), workload.main.working_directory);
    redaction.main.build = request.build_folder;
    if (!redaction.main.build && program) redaction.main.build = enclosing_build_folder(*program);
    if (redaction.main.build) redaction.main.source = source_folder_of(*redaction.main.build);
    if (!redaction.main.source) redaction.main.source = Git(workload.main.working_directory).top();
  }
  add_secrets_of(request.workload, redaction);
  return redaction;
}

Identity identity_of(const CaseRequest& request, const Redaction& redaction) {
  Identity identity;
  if (redaction.main.source) {
    const fs::path& source = *redaction.main.source;
    // A patch that is stored must be the one that the identity names.
    const RunNotes notes = request.store_patch ? RunNotes() : request.notes;
    identity = {notes.answer<SourceFacts>({"source", source}, [&] { return describe_source(source); })};
    std::vector<std::string> question{"harness", source};
    question.insert(question.end(), request.harness.begin(), request.harness.end());
    if (!request.harness.empty())
      identity.harness =
          notes.answer<HarnessFacts>(question, [&] { return describe_harness(source, request.harness); });
  }
  identity.issue = request.issue;
  identity.started_at = now_in_iso_8601();
  identity.run_id = request.run_id;
  identity.case_id = sha256(redact(request.workload.name, redaction)).substr(0, 16);
  identity.suite_size = request.suite_size;
  identity.ranking = request.ranking;
  identity.case_command = request.case_command;
  identity.assay_version = assay_version();
  return identity;
}

std::string now_in_iso_8601() {
  const std::int64_t milliseconds = read_clock(CLOCK_REALTIME) / 1'000'000;
  return fmt::format("{}.{:03}Z", utc_text(milliseconds / 1000, "%Y-%m-%dT%H:%M:%S"), milliseconds % 1000);
}

std::string new_run_id() {
  return fmt::format("{}-{:06x}", utc_text(std::time(nullptr), "%Y%m%dT%H%M%SZ"),
                     std::random_device()() >> 8);
}

std::int64_t random_seed() { return std::random_device()(); }

void check_plan(const Plan& plan, const WorkloadFacts& workload) {
  const bool is_command = workload.kind == WorkloadKind::command;
  const PairingTraits pairing = traits_of(plan.pairing.value_or(Pairing::alternate));
  for (const Metric& metric : plan.metrics()) {
    if (metric.kind == MetricKind::output) OutputPattern{metric.pattern};
    const bool needs_gbench = metric.kind == MetricKind::manual_time || metric.kind == MetricKind::counter;
    if (needs_gbench && workload.kind != WorkloadKind::gbench) {
      throw Error("the metric {} comes from Google Benchmark; add --gbench", printable(metric.name));
    }
    if (metric.kind == MetricKind::instructions && plan.metric.kind != MetricKind::instructions) {
      throw Error("counting instructions disturbs timing, so a budget on them needs --metric instructions");
    }
  }
  if (plan.profile == ProfileKind::causal && !workload.is_comparison() && pairing.alive_together()) {
    throw Error("a causal profile needs every core to itself, so its --pairing must be alternate");
  }
  if (plan.concurrent && plan.exclusive) throw Error("a workload cannot be both concurrent and exclusive");
  if (is_command && !pairing.can_drive(Timing::process)) {
    throw Error(
        "a command cannot take turns; lockstep needs --gbench or callables. For a command use --concurrent");
  }
  if (is_command && pairing.alive_together() && !plan.concurrent) {
    throw Error("a {} runs two copies of the command at once; if that is safe, say so with --concurrent",
                name_of(*plan.pairing));
  }
  if (is_command && plan.calls)
    throw Error("--calls is for benchmarks and callables; for a command use --pairs");
  if (!is_command && plan.require_same_output) throw Error("--require-same-output is for commands");
  for (const auto& [option, is_given] : {std::pair("--exit-codes", workload.exit_codes.has_value()),
                                         std::pair("--outputs", workload.outputs.has_value()),
                                         std::pair("--shell", workload.shell.has_value())}) {
    if (is_given && !is_command) throw Error("{} is for commands", option);
  }
}

void keep_arms_apart(Plan& plan) {
  if (!plan.concurrent) return;
  plan.concurrent = false;
  plan.exclusive = true;
  plan.pairing.reset();
}

CaseRun::CaseRun(Workspace& workspace, CaseRequest request)
    : workspace_(workspace),
      request_(with_outputs_unshared(std::move(request))),
      redaction_(redaction_of(request_)),
      pairs_(request_.plan.pairs) {
  check_plan(request_.plan, request_.workload);
  observations_.identity = identity_of(request_, redaction_);
  observations_.workload = request_.workload;
  observations_.plan = request_.plan;
  observations_.replay = request_.replay;
  if (request_.store_patch)
    observations_.source_patch = patch_to_store(observations_.identity, request_.baseline, redaction_);
  observations_.host = describe_host();
  hash_inputs(observations_.workload.main.inputs);
  if (observations_.workload.baseline.inputs) hash_inputs(*observations_.workload.baseline.inputs);
  try {
    describe_programs();
    observations_.plan = runnable_plan(request_.plan);
    experiment_.emplace(
        workspace, standard_instruments(), observations_,
        layouts() != nullptr ? match_layouts(*layouts(), observations_, request_.notes) : nullptr);
    if (request_.baseline) experiment_->watch(request_.baseline->watched);
  } catch (const WorkloadFailure& failure) {
    fail(failure);
  }
}

const LayoutRequest* CaseRun::layouts() const {
  const bool has_them = request_.baseline && request_.baseline->layouts && request_.workload.is_comparison();
  return has_them ? &*request_.baseline->layouts : nullptr;
}

void CaseRun::refuse_shared_libraries() const {
  const bool is_copy = request_.baseline && request_.baseline->copied_tree;
  refuse_candidate_libraries(
      *observations_.baseline().build, *observations_.main().build,
      is_copy ? std::optional<fs::path>(request_.baseline->user_folders->build) : std::nullopt);
}

void CaseRun::describe_programs() {
  const WorkloadFacts& workload = observations_.workload;
  const auto describe = [&](Arm arm, const std::optional<fs::path>& build_folder) {
    const ArmProgram program = resolve_arm(workload, arm);
    return describe_build({program_to_describe(workload, program, build_folder), program.directory,
                           program.environment, build_folder, request_.configuration},
                          request_.notes);
  };
  const bool is_copy = request_.baseline && request_.baseline->copied_tree;
  const auto main_folder =
      is_copy ? std::optional<fs::path>(request_.baseline->copied_tree->build) : request_.build_folder;
  if (!workload.is_comparison()) {
    observations_.main().build = describe(Arm::reference, main_folder);
    if (workload.profiled.command) observations_.arms.subject.build = describe(Arm::subject, std::nullopt);
    return;
  }
  observations_.main().build = describe(Arm::subject, main_folder);
  observations_.arms.reference.build =
      describe(Arm::reference,
               request_.baseline ? std::optional(request_.baseline->folders.reference.build) : std::nullopt);
  refuse_shared_libraries();
  if (request_.baseline) add_baseline_facts(*request_.baseline, observations_);
}

void CaseRun::add_opened_files() {
  const auto audit = experiment_->take_audit();
  if (!audit) return;
  opened_by_baseline_ = audit->opened.reference;
  if (request_.baseline) refuse_unbuilt_libraries(*request_.baseline, audit->libraries.subject.missing);
  for (const Arm arm : kArms) {
    for (const auto& file : audit->libraries[arm].files) {
      if (layouts() != nullptr && is_relinked(file, *layouts(), arm)) continue;
      add_library(file, *observations_.arms[arm].build);
      if (layouts() != nullptr && arm == Arm::subject && is_left_as_built(file, *layouts(), arm))
        opened_as_built_.push_back(file);
    }
  }
  refuse_shared_libraries();
}

// After the first pair, each arm's launcher holds what this case printed.
void CaseRun::note_self_calibration() {
  if (std::exchange(has_seen_output_, true)) return;
  WorkloadFacts& workload = observations_.workload;
  for (const Arm arm : kArms) {
    if (!workload.self_calibrating && (workload.is_comparison() || arm == workload.main_arm()))
      workload.self_calibrating =
          self_calibrating_library(workload, arm, workspace_[arm].launcher.transcript());
  }
  // The record says more, but may be minutes away.
  if (const auto library = workload.self_calibrating;
      library && workload.is_comparison() && request_.plan.metric.is_time()) {
    announce(fmt::format("{} chooses its own length, so it cannot pass while it is timed whole: add --{}",
                         redact(workload.name, redaction_),
                         library == WorkloadKind::gbench ? "gbench" : name_of(*library)));
  }
}

void CaseRun::note_pair() {
  add_opened_files();
  note_self_calibration();
  if (Job* job = Job::current(); job != nullptr && job->has_had_company())
    observations_.host->jobs = job->at_once();
}

void CaseRun::fail(const WorkloadFailure& failure) {
  experiment_.reset();
  observations_.failure = failure.failure;
  if (observations_.workload.is_comparison())
    observations_.failure->arm = observations_.arm_name(failure.arm);
}

std::int64_t CaseRun::own_cpu_ns(std::int64_t workload_cpu_ns) const {
  if (Job* job = Job::current()) return job->cpu_ns_of_all() - cpu_before_ns_;
  return read_clock(CLOCK_PROCESS_CPUTIME_ID) + children_cpu_ns() + workload_cpu_ns - cpu_before_ns_;
}

void CaseRun::measure(std::optional<Seconds> time) {
  if (!experiment_) return;
  // Nothing is known yet of the threads and the memory of the processes that calibrate.
  if (!std::exchange(has_begun_, true)) take_turn_unless_interrupted(Need::machine);
  // Other cases run between sittings, so the load is that of the last one.
  cpu_before_ns_ += own_cpu_ns(experiment_->workload_cpu_ns());
  LoadMonitor load;
  try {
    experiment_->measure({time, pairs_}, [&](std::int64_t workload_cpu_ns) {
      note_pair();
      load.sample(own_cpu_ns(workload_cpu_ns));
    });
  } catch (const Obstructed& refusal) {
    throw error_of(refusal);
  }
  load.finish(*observations_.host, own_cpu_ns(experiment_->workload_cpu_ns()));
}

void CaseRun::measure_more_pairs(std::int64_t pairs) {
  pairs_ = pairs_.value_or(0) + pairs;
  measure(Seconds::max());  // with a time, no estimate of the time to come is printed
}

bool CaseRun::measure_while(const std::function<bool()>& goes_on, Restarts restarts) try {
  return experiment_ && experiment_->measure_while(goes_on, restarts, [&](std::int64_t) { note_pair(); });
} catch (const Obstructed& refusal) {
  throw error_of(refusal);
}

Seconds CaseRun::time_spent() const {
  if (!experiment_) return {};
  const ExperimentLog& log = *so_far().experiment();
  return Seconds((log.duration_ns + log.causal_experiments_ns.value_or(0)) / 1e9);
}

bool CaseRun::is_out_of_time() const {
  return experiment_ && so_far().experiment()->ending == Ending::time_up;
}

void CaseRun::add_result(ExperimentResult result) {
  if (auto& layouts = result.log.layouts)
    layouts->unplaced_libraries.insert(layouts->unplaced_libraries.end(), opened_as_built_.begin(),
                                       opened_as_built_.end());
  if (request_.baseline && request_.baseline->layout_obstacle)
    result.log.layout_obstacle = request_.baseline->layout_obstacle;
  (observations_.workload.is_comparison() ? observations_.comparison : observations_.paired_execution) =
      std::move(result.log);
  observations_.failure = std::move(result.failure);
  observations_.profiling_failure = std::move(result.profiling_failure);
  for (const Arm arm : kArms) {
    ArmObservations& seen = observations_.arms[arm];
    seen.timeline = std::move(result.timelines[arm]);
    if (result.profiles[arm])
      std::visit([&](auto& profile) { keep_profile(std::move(profile), seen); }, *result.profiles[arm]);
  }
}

Observations CaseRun::finish(std::optional<Seconds> spare_time) {
  if (experiment_) add_opened_files();
  const bool may_profile = spare_time != Seconds{} || request_.plan.profile;
  if (request_.baseline && may_profile) prepare_to_profile(*request_.baseline, so_far());
  if (experiment_) add_result(experiment_->finish(spare_time));
  experiment_.reset();
  take_turn_unless_interrupted(Need::core);
  observations_.plan.pairs = pairs_;
  compare_sampled_code(observations_);
  describe_sampled_sources(observations_, request_.store_source);
  if (const auto& build = observations_.baseline().build; build && request_.baseline)
    observations_.identity.shared_files =
        files_shared_by_case(*request_.baseline, build->libraries, opened_by_baseline_);
  for (const auto& name : observations_.workload.secret_environment) {
    observations_.workload.environment.erase(name);
    if (auto& own = observations_.workload.baseline.environment) own->erase(name);
  }
  redact(observations_, redaction_);
  return std::move(observations_);
}

}  // namespace assay
