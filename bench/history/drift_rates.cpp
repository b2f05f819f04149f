// Simulates histories of gates, and prints how often drift is flagged and how often a total's bounds err.

#include <fmt/format.h>

#include "tests/history/simulated_gates.hpp"

namespace assay {
namespace {

constexpr std::size_t kGates = 500;
constexpr int kHistories = 500;

void print_rates(std::string_view noise, const GateModel& model, double true_ratio, Draws& draws) {
  const auto pool = gate_pool(true_ratio, model, kGates, draws);
  // Unchanged code is tried with no drift tolerated, which is the hardest case.
  const auto max_drift = true_ratio == 1 ? std::optional(0.0) : std::nullopt;
  for (const int steps : {2, 5, 10, 20, 50, 200}) {
    const HistoryRates rates = history_rates(pool, {true_ratio, steps, kHistories, max_drift}, draws);
    fmt::print("{:<18}{:>+9.1f}%{:>7}{:>9.1f}%{:>13.1f}%{:>13.1f}%\n", noise, (true_ratio - 1) * 100, steps,
               rates.flagged * 100, rates.low_too_high * 100, rates.high_too_low * 100);
  }
}

}  // namespace
}  // namespace assay

int main() {
  assay::Draws draws(1);
  fmt::print("noise of a pair    each step  steps   flagged  low too high  high too low\n");
  for (const double true_ratio : {1.0, 1.005, 1.01}) {
    assay::print_rates("0.5%", {0.005, 0.015}, true_ratio, draws);
    assay::print_rates("1%, heavy tails", {0.01, 0.015, 0.1}, true_ratio, draws);
    assay::print_rates("3%", {0.03, 0.06}, true_ratio, draws);
  }
}
