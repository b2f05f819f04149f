#include "harness/workflow/replay/replay.hpp"

#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/figure.hpp"
#include "evidence/sections/replay/hotspots.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/machine_lock.hpp"
#include "harness/workflow/against.hpp"

namespace assay {
namespace {

// Without a baseline, only the time and the profile are judged, and solo pairs give both.
std::int64_t pairs_to_repeat(const Record& record) {
  const Experiment& experiment = *record.experiment();
  if (record.comparison && experiment.pairs > 0) return experiment.pairs;
  const std::int64_t profiled = record.profiler ? record.profiler->trace.repetitions : 0;
  return std::max<std::int64_t>({experiment.solo_pairs, profiled, 1});
}

// The same seed, pairing and number of pairs give the same order.
Plan repeated_plan(const CaseAudit& original, std::optional<std::int64_t> pairs) {
  const Record& record = *original.record;
  Plan plan = original.observations->plan;
  plan.pairing = record.comparison ? record.comparison->pairing : Pairing::alternate;
  plan.pairs = pairs.value_or(pairs_to_repeat(record));
  plan.time_s.reset();
  plan.precision.reset();
  return plan;
}

// Lets the new record name the baseline's folders and commit as the original does.
std::optional<Baseline> replayed_baseline(const Observations& original, Redaction folders) {
  // Two cases of one build.
  if (original.identity.against && original.baseline().build &&
      original.baseline().build->executable.starts_with("${BUILD}"))
    folders.baseline = folders.main;
  if (!folders.main.source || !folders.main.build || !folders.baseline.source || !folders.baseline.build)
    return std::nullopt;
  std::optional<LayoutRequest> layouts;
  if (original.comparison && original.comparison->layouts)
    layouts = new_layout_request({*folders.baseline.build, *folders.main.build},
                                 original.comparison->layouts->seed);
  return Baseline{.against = original.identity.against.value_or(""),
                  .commit = original.identity.baseline_commit,
                  .dirty = original.identity.baseline_dirty,
                  .diff_sha256 = original.identity.baseline_diff_sha256,
                  .folders = {{*folders.baseline.source, *folders.baseline.build},
                              {*folders.main.source, *folders.main.build}},
                  .harness = original.identity.harness,
                  .layouts = layouts};
}

std::vector<std::string> settings_of(const TestProperties& test) {
  std::vector<std::string> settings = environment_entries(test.environment);
  settings.insert(settings.end(), test.environment_modification.begin(), test.environment_modification.end());
  return settings;
}

std::string agenda_of(const CaseRequest& request, const std::vector<std::string>& notes) {
  const WorkloadFacts& workload = request.workload;
  std::string text =
      fmt::format("Measure {}: {} in {}, seed {}\n", printable(workload.name),
                  counted(*request.plan.pairs, "pair"), name_of(*request.plan.pairing), request.plan.seed);
  const auto line = [&](const char* label, const std::string& value) {
    text += fmt::format("  {:<12} {}\n", label, printable(value));
  };
  const auto command = [&](const char* label, const std::optional<Command>& words) {
    if (words) line(label, quote_shell_words(*words));
  };
  command("set-up", workload.setup);
  command("its baseline's", workload.baseline.setup);
  const auto tests = [&](const char* label, std::vector<FixtureTest> ExistingTest::*fixtures) {
    for (const auto* test : {&workload.test, &workload.baseline.test}) {
      if (!*test) continue;
      for (const FixtureTest& fixture : (**test).*fixtures) {
        line(label, fmt::format("{}, in {}", quote_shell_words(fixture.command), fixture.working_directory));
        for (const auto& setting : settings_of(fixture)) line("  with", setting);
      }
    }
  };
  tests("set-up test", &ExistingTest::setup);
  command("baseline", workload.baseline.command);
  command(workload.is_comparison() ? "candidate" : "command", workload.main.command);
  if (workload.baseline.case_name) {
    line("cases", fmt::format("{}, and {} as the baseline", workload.case_of(Arm::subject),
                              *workload.baseline.case_name));
  }
  command("profiled", workload.profiled.command);
  if (workload.shell == true) line("through", "sh, which reads the words after each program");
  if (workload.standard_input) line("stdin", *workload.standard_input);
  command("replacing", workload.outputs);
  tests("clean-up test", &ExistingTest::cleanup);
  command("clean-up", workload.cleanup);
  command("its baseline's", workload.baseline.cleanup);
  line("in", workload.main.working_directory);
  if (workload.baseline.working_directory) line("baseline in", *workload.baseline.working_directory);
  for (const auto& [name, value] : workload.environment)
    line("environment", fmt::format("{}={}", name, value));
  if (workload.baseline.environment) {
    for (const auto& [name, value] : *workload.baseline.environment)
      line("baseline has", fmt::format("{}={}", name, value));
  }
  for (const auto* test : {&workload.test, &workload.baseline.test}) {
    for (const auto& setting : *test ? settings_of(**test) : Command{})
      line(test == &workload.test ? "environment" : "baseline has", setting);
  }
  for (const auto& name : workload.secret_environment) line("environment", name + ", as you have it set");
  for (const auto& note : notes) line("program", note);
  return text;
}

}  // namespace

Replayer::Replayer(ReplayRequest request)
    : request_(std::move(request)), placer_(request_.hints, resolved(scratch_.path())) {}

void Replayer::add(const CaseAudit& original) { cases_.push_back(plan(original)); }

Replayer::PlannedCase Replayer::plan(const CaseAudit& original) {
  const Record& record = *original.record;
  const Observations& observations = *original.observations;
  if (record.imported) throw Error("it was imported, so it does not say how to run the workload");
  if (record.failure || record.experiment() == nullptr)
    throw Error("it failed, so it holds no result to reproduce");

  PlacedCase placed = placer_.place(observations);
  CaseRequest request{.workload = std::move(placed.workload),
                      .plan = repeated_plan(original, request_.pairs),
                      .suite_size = record.identity.suite_size,
                      .issue = record.identity.issue,
                      .configuration = observations.main().build->configuration.value_or(""),
                      .baseline = replayed_baseline(observations, placed.folders)};
  if (observations.main().build->executable.starts_with("${BUILD}"))
    request.build_folder = placed.folders.main.build;
  check_plan(request.plan, request.workload);
  for (const auto& input : request.workload.main.inputs) {
    if (!is_present(input.path) && !is_within(input.path, resolved(scratch_.path()))) {
      throw Error("its input {} is not here; see --source and --working-directory", printable(input.path));
    }
  }
  const ReplayFacts facts{original.digest,
                          record.identity.run_id,
                          request_.tolerance,
                          figure_to_replay(observations, record, kNewestEdition),
                          circumstances_of(observations),
                          hotspots_to_replay(observations, kNewestEdition),
                          record.identity.ranking ? std::nullopt : std::optional(outcome_to_replay(record))};
  return {std::move(request), facts, std::move(placed.notes)};
}

std::string Replayer::agenda() const {
  std::string text;
  for (const Rebuild& rebuild : placer_.rebuilds()) {
    text += "Rebuild:\n";
    for (const auto& step : steps_of(rebuild)) text += "  " + printable(step) + "\n";
  }
  for (const auto& planned : cases_) text += agenda_of(planned.request, planned.notes);
  for (const PlannedRanking& ranking : rankings_) {
    for (const auto& planned : ranking.experiments) text += agenda_of(planned.request, planned.notes);
  }
  return text;
}

// A checkout lacks the data that git does not track; the user's own tree may have it.
void Replayer::prepare(PlannedCase& planned) const {
  planned.request.replay = std::move(planned.original);
  const WorkloadFacts& workload = planned.request.workload;
  for (const Rebuild& rebuild : placer_.rebuilds()) {
    for (const Arm arm : kArms) {
      const Invocation invocation = workload.invocation(arm);
      for (const auto& input : invocation.inputs) {
        const fs::path wanted = resolved(input.path);
        const fs::path own = rebuild.repository / wanted.lexically_relative(rebuild.top());
        if (is_present(wanted) || !is_within(wanted, rebuild.top()) || !fs::is_regular_file(own)) continue;
        fs::create_directories(wanted.parent_path());
        fs::copy_file(own, wanted);
      }
      if (is_within(resolved(invocation.working_directory), rebuild.folder))
        fs::create_directories(invocation.working_directory);
    }
  }
}

Suite Replayer::run_cases(Workspace& workspace, const RecordListener& on_record) {
  OwedCases owed;  // with no suite size, so that each case keeps its original's
  for (PlannedCase& planned : cases_) {
    prepare(planned);
    owed.names.push_back(record_name(planned.request));
  }
  const OpenRun run = open_run(request_.out, new_run_id(), std::move(owed));
  announce_run(run);

  RunTally tally;
  for (const PlannedCase& planned : cases_) {
    RunTally own = measure_cases(workspace, run, {planned.request}, std::nullopt, on_record);
    discard_layouts_of(planned.request.baseline);
    if (!own.refusals.empty()) {
      if (tally.rows.empty()) withdraw_run(run);
      throw own.refusal();
    }
    tally.add(std::move(own));
  }
  return close_run(run, std::move(tally));
}

std::optional<Suite> Replayer::run(const RecordListener& on_record, const RankingListener& on_ranking) {
  prepare_output_folder(request_.out);
  catch_interrupts();
  const MachineLock lock;
  for (const Rebuild& rebuild : placer_.rebuilds()) carry_out(rebuild);

  Workspace workspace;
  std::optional<Suite> suite;
  if (!cases_.empty()) suite = run_cases(workspace, on_record);
  const std::vector<LayoutRequest> layouts = share_layouts();
  for (PlannedRanking& planned : rankings_) {
    if (interrupt_signal() != 0) throw Error("interrupted before every ranking was replayed");
    on_ranking(run_ranking(workspace, planned));
  }
  std::ranges::for_each(layouts, discard_layouts);
  return suite;
}

}  // namespace assay
