#include "harness/workflow/validate/validate.hpp"

#include <list>

#include "evidence/archive/store.hpp"
#include "evidence/base/error.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/studies/validation/checks.hpp"
#include "evidence/studies/validation/findings.hpp"
#include "evidence/studies/validation/simulation.hpp"
#include "harness/os/host.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/profilers/cpu/sampler_choice.hpp"
#include "harness/workflow/suite/suite_loop.hpp"

namespace assay {
namespace {

// How long one workload is measured. The machine's speed wanders, and with it what an optimisation gains, so
// the profile and the comparisons take turns in rounds.
struct Effort {
  int rounds;
  Seconds profile_time;
  int profile_length;  // of a profiled process, in those of a comparison
  int pairs_per_round;
  int most_pairs;  // of a comparison that is not yet precise after the rounds
};

constexpr Effort kFullEffort{5, Seconds(30), 14, 6, 240};
constexpr Effort kQuickEffort{2, Seconds(8), 8, 8, 64};
constexpr int kSimulationTrials = 2000;

// One of a workload's experiments. Trouble ends it alone, and is kept as its problem.
class TruthCase {
 public:
  // Says from the experiment's ratio whether it needs no more pairs.
  using IsSettled = std::function<bool(const Estimate&)>;

  TruthCase(Workspace& workspace, CaseRequest request, TruthRecord& result, IsSettled is_settled)
      : workspace_(workspace),
        request_(std::move(request)),
        result_(result),
        is_settled_(std::move(is_settled)) {}

  void measure_until(Seconds time) {
    attempt([&] { run_->measure(time); });
  }

  void add_pairs(int pairs) {
    attempt([&] { run_->measure_more_pairs(pairs); });
  }

  bool is_settled() const {
    if (!can_go_on()) return true;
    const auto ratio = run_ ? assess_experiment(run_->so_far(), kNewestEdition).ratio : std::nullopt;
    return ratio && is_settled_(*ratio);
  }

  // A case that Ctrl-C cut short is stored, and not checked.
  void store(const fs::path& out) {
    if (run_) {
      Evidence evidence = store_evidence(run_->finish(), out);
      result_.folder = evidence.folder.filename();
      result_.record = std::move(evidence.record);
    }
    if (interrupt_signal() != 0) result_ = {.folder = result_.folder, .problem = "the run was interrupted"};
  }

 private:
  bool can_go_on() const {
    return interrupt_signal() == 0 && !is_refused_ && !(run_ && run_->so_far().failure);
  }

  void attempt(auto step) {
    if (!can_go_on()) return;
    try {
      if (!run_) run_.emplace(workspace_, request_);
      const auto began_at = Clock::now();
      step();
      result_.measuring_s += Seconds(Clock::now() - began_at).count();
    } catch (const Error& error) {
      workspace_.stop_arms();
      run_.reset();
      is_refused_ = true;
      result_.problem = error.what();
    }
  }

  Workspace& workspace_;
  CaseRequest request_;
  TruthRecord& result_;
  IsSettled is_settled_;
  std::optional<CaseRun> run_;
  bool is_refused_ = false;
};

class Validator {
 public:
  Validator(const ValidateRequest& request, fs::path program, std::string run_id)
      : request_(request),
        effort_(request.quick ? kQuickEffort : kFullEffort),
        program_(std::move(program)),
        run_id_(std::move(run_id)) {}

  TruthRecords measure(const TruthWorkload& workload) {
    if (workload.threads > describe_host().usable_cores)
      return all_missing(workload, fmt::format("it needs {} cores", workload.threads));
    TruthRecords records;
    TruthCase profile(workspace_, profile_request(workload), records.profile, nullptr);
    std::list<TruthCase> paired = paired_cases(workload, records);
    for (int round = 1; round <= effort_.rounds; ++round) {
      profile.measure_until(effort_.profile_time * round / effort_.rounds);
      for (TruthCase& each : paired) each.add_pairs(effort_.pairs_per_round);
    }
    for (TruthCase& each : paired) settle(each);
    profile.store(request_.out);
    for (TruthCase& each : paired) each.store(request_.out);
    return records;
  }

 private:
  static TruthRecords all_missing(const TruthWorkload& workload, const std::string& problem) {
    const TruthRecord missing{.problem = problem};
    TruthRecords records{missing, missing};
    for (const TruthVariant& variant : workload.variants) records.of_variant[variant.name] = missing;
    return records;
  }

  // The intervals stay valid whenever an experiment stops. Neither rule looks at a prediction.
  std::list<TruthCase> paired_cases(const TruthWorkload& workload, TruthRecords& records) {
    std::list<TruthCase> cases;
    for (const TruthVariant& variant : workload.variants) {
      const double limit = prediction_limit(variant.kind);
      cases.emplace_back(workspace_, comparison_request(workload, variant.name),
                         records.of_variant[variant.name],
                         [limit](const Estimate& ratio) { return is_precise(percent_saved(ratio), limit); });
    }
    cases.emplace_back(workspace_, overhead_request(workload), records.overhead, [](const Estimate& ratio) {
      const Estimate cost = percent_added(ratio);
      return cost.at_most(kMostOverheadPercent) || cost.above(kMostOverheadPercent);
    });
    return cases;
  }

  void settle(TruthCase& paired) const {
    int pairs = effort_.rounds * effort_.pairs_per_round;
    for (; pairs < effort_.most_pairs && !paired.is_settled(); pairs += effort_.pairs_per_round)
      paired.add_pairs(effort_.pairs_per_round);
  }

  Command command_for(const TruthWorkload& workload, const std::string& variant, int length = 1) const {
    return {program_, workload.id, variant, std::to_string(workload.items * length)};
  }

  CaseRequest base_request(const TruthWorkload& workload, const std::string& part) const {
    CaseRequest request{.run_id = run_id_};
    request.workload = {.name = workload.id + "/" + part,
                        .description = workload.description,
                        .main = {command_for(workload, "base"), program_.parent_path()}};
    request.plan.seed = random_seed();
    request.plan.sampler.engine = request_.engine;
    return request;
  }

  // The profiler is told nothing about the targets.
  CaseRequest profile_request(const TruthWorkload& workload) const {
    CaseRequest request = base_request(workload, "profile");
    request.workload.main.command = command_for(workload, "base", effort_.profile_length);
    request.workload.environment["ASSAY_TIMELINE"] = "off";
    request.plan.profile = ProfileKind::causal;
    request.plan.time_s = effort_.profile_time.count();
    return request;
  }

  CaseRequest zone_request(const TruthWorkload& workload, const std::string& part) const {
    CaseRequest request = base_request(workload, part);
    request.workload.environment["ASSAY_TIMELINE"] = "on";
    request.plan.metric = parse_metric(fmt::format("zone:{}", kTruthRunZone));
    return request;
  }

  CaseRequest overhead_request(const TruthWorkload& workload) const {
    CaseRequest request = zone_request(workload, "overhead");
    request.plan.profile = ProfileKind::causal;
    request.plan.causal = CausalRequest{.delays = false};
    return request;
  }

  CaseRequest comparison_request(const TruthWorkload& workload, const std::string& variant) const {
    CaseRequest request = zone_request(workload, variant);
    request.workload.baseline.command =
        std::exchange(request.workload.main.command, command_for(workload, variant));
    request.plan.profile = ProfileKind::none;
    request.plan.require_same_output = true;
    request.plan.max_slowdown = 1;  // an optimisation may do harm, and this is no gate
    return request;
  }

  const ValidateRequest& request_;
  Effort effort_;
  fs::path program_;
  std::string run_id_;
  Workspace workspace_;
};

}  // namespace

Validation validate(const ValidateRequest& request) {
  const fs::path program = companion_file("truth/assay_truth");
  const auto workloads = select_truth_workloads(read_truth_workloads(program.parent_path()), request.ids);
  choose_sampler({.engine = request.engine});  // refuses a bad engine before anything runs
  prepare_output_folder(request.out);
  catch_interrupts();
  const MachineLock lock;

  Validation validation{
      .quick = request.quick, .run_id = new_run_id(), .assay_version = std::string(assay_version())};
  validation.checks = check_statistics(summarise_causal, kSimulationTrials);
  const OpenRun run = open_run(request.out, validation.run_id, {});
  Validator validator(request, program, validation.run_id);
  for (const TruthWorkload& workload : workloads) {
    if (interrupt_signal() == 0)
      fmt::print(stderr, "[{}/{}] {}\n", validation.workloads.size() + 1, workloads.size(), workload.id);
    validation.workloads.push_back(findings_of(workload, validator.measure(workload)));
  }
  conclude_validation(validation);
  // Without a suite, the records read as those of a run that was cut short.
  if (interrupt_signal() == 0)
    close_run(run, tally_of_stored(run, [](const Evidence&) {}), EmptySuite::dropped);

  const fs::path folder = request.out / safe_folder_name(validation.run_id);
  fs::create_directories(folder);
  write_file_atomically(folder / kValidationFile, json::write(to_json(validation)));
  return validation;
}

}  // namespace assay
