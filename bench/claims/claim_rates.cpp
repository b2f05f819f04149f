// claim_rates [RUNS]: gates simulated workloads with --min-speedup, and prints how each row ended.

#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "tests/claims/simulated_claims.hpp"

namespace assay {
namespace {

struct Row {
  const char* workload;
  ClaimScenario scenario;
};

constexpr Row kRows[] = {
    {"a command", {Trap::none, 0.9, 0.75}},
    {"a command", {Trap::none, 0.9, 0.88}},
    {"a command", {Trap::none, 0.9, 0.9}},
    {"a command", {Trap::none, 0.9, 0.92}},
    {"a command", {Trap::none, 0.99, 1}},
    {"a callable", {Trap::none_in_turns, 0.9, 0.75}},
    {"a callable", {Trap::none_in_turns, 0.9, 0.88}},
    {"a callable", {Trap::none_in_turns, 0.9, 0.9}},
    {"a callable", {Trap::none_in_turns, 0.98, 0.97}},
    {"a callable", {Trap::none_in_turns, 0.99, 1}},
    {"layouts that scatter by 2%", {Trap::layouts, 0.9, 0.9}},
    {"-15% in three layouts of four", {Trap::cliff, 0.9, 0.92, 0.85}},
    {"-20% in four processes of five", {Trap::slow_mode, 0.9, 0.93, 0.8}},
    {"-12% in lockstep", {Trap::pairing, 0.9, 0.93, 0.88}},
    {"-3% in lockstep", {Trap::pairing, 0.98, 1, 0.97}},
    {"-12% in a relay", {Trap::relay, 0.9, 0.93, 0.88}},
    {"-3% in a relay", {Trap::relay, 0.98, 1, 0.97}},
    {"-12% in the first calls", {Trap::first_calls, 0.9, 0.93, 0.88}},
    {"-3% in the first calls", {Trap::first_calls, 0.98, 1, 0.97}},
};

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  using assay::Verdict;
  const auto runs = static_cast<int>(argc > 1 ? assay::parse_integer(argv[1]).value_or(0) : 200);
  fmt::print("{:<32}{:>8}{:>8}{:>6}{:>12}{:>14}{:>9}\n", "workload", "claimed", "true", "pass", "regression",
             "inconclusive", "seconds");
  for (const auto& [workload, scenario] : assay::kRows) {
    assay::ClaimTally tally = assay::tally_claims(scenario, runs);
    fmt::print("{:<32}{:>7.0f}%{:>7.0f}%{:>6}{:>12}{:>14}{:>9.1f}\n", workload, (1 - scenario.claimed) * 100,
               (1 - scenario.truth) * 100, tally.verdicts[Verdict::pass], tally.verdicts[Verdict::regression],
               tally.verdicts[Verdict::inconclusive], tally.seconds);
    std::fflush(stdout);
  }
}
