#include "evidence/base/text.hpp"
#include "harness/cli/evidence_operand.hpp"
#include "harness/cli/run_summary.hpp"
#include "harness/workflow/ctest/ctest_policy.hpp"
#include "harness/workflow/shards/merge.hpp"

namespace assay {
namespace {

void note_what_is_left_behind(const ShardSource& source) {
  const std::string path = printable(source.collection.root.string());
  if (source.older_runs > 0)
    fmt::print(stderr, "assay: passed over {} in {}\n", counted(source.older_runs, "older run"), path);
  if (!source.collection.signatures.empty())
    fmt::print(stderr, "assay: the signatures in {} do not carry over; sign the merged suite\n", path);
}

int exit_code_as_ctest(const Suite& suite) {
  const CtestPolicy& policy = *suite.sharding->ctest;
  if (!suite.cases.empty() && suite.verdict > Verdict::inconclusive) return exit_code_of(suite.verdict);
  const std::string objection = objection_to_cases(suite, policy) + objection_to_run(suite, policy);
  if (objection.empty() && suite.verdict > Verdict::pass)
    fmt::print("CTest lets this pass, as ON_INCONCLUSIVE and ASSAY_ALLOW_REMOVED were set.\n");
  fmt::print("{}", objection);
  return objection.empty() ? 0 : exit_code_of(std::max(suite.verdict, Verdict::inconclusive));
}

int run_merge(const Arguments& arguments) {
  if (arguments.operands.empty()) throw Error("name the shards' evidence: assay merge --out DIR SHARD...");
  const bool as_ctest = arguments.has("--as-ctest");
  std::vector<ShardSource> sources;
  for (const auto& path : arguments.operands) {
    const ShardSource& source = sources.emplace_back(open_shards(path));
    if (const auto exit_code = refuse_unverified(source.collection, source.audit, "nothing was merged"))
      return *exit_code;
    if (as_ctest && !source.audit.suites[0].suite->sharding->ctest)
      throw Error("--as-ctest needs shards that CTest ran, and {} is from the command line", printable(path));
    note_what_is_left_behind(source);
  }

  const fs::path out = arguments.value("--out").value_or("assay-evidence");
  RunSummary summary;
  const Suite suite = merge_shards(sources, out, [&](const Evidence& evidence) { summary.add(evidence); });
  fmt::print("Merged {}.\n{}", counted(suite.sharding->count, "shard"),
             summary.text(suite, out, terminal_options()));
  return as_ctest ? exit_code_as_ctest(suite) : exit_code_of(suite.verdict);
}

}  // namespace

Subcommand merge_command() {
  return {"merge",
          "Join the shards that ran with ASSAY_SHARD=i/n into one suite with one verdict",
          "SHARD...",
          {{"--out", "DIR", "Where the merged evidence goes (./assay-evidence)"},
           {"--as-ctest", "", "Exit with 0 where one ctest run would have passed, heeding ON_INCONCLUSIVE"}},
          run_merge};
}

}  // namespace assay
