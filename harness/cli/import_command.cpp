#include "evidence/base/units.hpp"
#include "evidence/import/import.hpp"
#include "evidence/observation/metric.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/cli/subcommand.hpp"
#include "harness/workflow/program_cases.hpp"

namespace assay {
namespace {

Import import_operands(const Arguments& arguments) {
  const auto& names = arguments.operands;
  if (names.empty() || names.size() > 2)
    throw Error("give one results file, or a baseline's and a candidate's");
  Plan plan;
  if (const auto metric = arguments.value("--metric")) plan.metric = parse_metric(*metric);
  if (const auto tolerance = arguments.value("--max-slowdown")) plan.max_slowdown = parse_percent(*tolerance);

  const auto read = [&](const std::string& name) {
    return read_results_file(name, read_file(name, kMaxResultsFileBytes), plan.metric);
  };
  const ResultsFile first = read(names[0]);
  Import import =
      names.size() == 1 ? import_results(first, plan) : import_comparison(first, read(names[1]), plan);
  if (import.cases.empty()) throw Error("every benchmark skipped itself, so there is nothing to import");
  return import;
}

int run_import(const Arguments& arguments) {
  Import import = import_operands(arguments);
  const fs::path out = arguments.value("--out").value_or("assay-evidence");
  import.listing.run_id = new_run_id();
  const Redaction no_project;

  RunSummary summary;
  std::vector<SuiteCase> rows;
  for (Observations& observations : import.cases) {
    const CaseRequest request{.workload = observations.workload,
                              .run_id = import.listing.run_id,
                              .suite_size = std::ssize(import.cases),
                              .issue = arguments.value("--issue")};
    observations.identity = identity_of(request, no_project);
    redact(observations, no_project);
    const Evidence evidence = store_evidence(observations, out);
    rows.push_back(suite_case_of(evidence.record, evidence.folder.filename()));
    summary.add(evidence);
  }
  for (auto* names : {&import.listing.added, &import.listing.removed, &import.listing.skipped}) {
    for (auto& name : *names) name = record_name(name, no_project);
  }
  const Suite suite = make_suite(std::move(import.listing), std::move(rows));
  store_suite(suite, out);
  fmt::print("{}", summary.text(suite, out, terminal_options()));
  return exit_code_of(suite.verdict);
}

}  // namespace

Subcommand import_command() {
  return {"import",
          "Turn Google Benchmark's or hyperfine's JSON, Catch2's XML or a marks CSV, into evidence",
          "FILE | BASELINE CANDIDATE",
          {{"--out", "DIR", "Where evidence goes (./assay-evidence)"},
           {"--metric", "NAME",
            "What two files are compared by: wall_time, cpu_time, counter:NAME, zone:NAME or mark:NAME"},
           {"--max-slowdown", "2%", "The tolerance"},
           {"--issue", "REF", "The number or URL of the issue that the evidence is for"}},
          run_import};
}

}  // namespace assay
