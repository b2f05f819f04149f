#include "evidence/sections/change/moves.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/stats/student.hpp"

namespace assay {
namespace {

constexpr double kChanceEachSide = 0.025;
// Before any pairs have shown their scatter, that of counting is believed as if this many had.
constexpr double kPairsAssumed = 4;

std::size_t sampled_pairs(const PerArm<ArmCharges>& charges) {
  return std::max(charges.reference.process_totals.size(), charges.subject.process_totals.size());
}

// One sample more each way (Agresti and Caffo), so that a function with none is not known exactly.
double variance_of_counting(double share, double samples) {
  const double padded = (share * samples + 1) / (samples + 2);
  return padded * (1 - padded) / (samples + 2);
}

// Of the function's change, in square nanoseconds.
double variance_of_move(const std::string& function, const PerArm<ArmCharges>& charges) {
  std::vector<double> differences(sampled_pairs(charges));
  double of_counting = 0;
  for (const Arm arm : kArms) {
    const ArmCharges& all = charges[arm];
    const FunctionCharge& own = all.of(function);
    const double share = std::min(own.total() / all.total, 1.0);
    of_counting += all.call_ns * all.call_ns * variance_of_counting(share, all.samples);
    for (std::size_t i = 0; i < own.by_process.size(); ++i) {
      const double excess_ns = all.ns(own.by_process[i] - share * all.process_totals[i]);
      differences[i] += arm == Arm::subject ? excess_ns : -excess_ns;
    }
  }
  double squares = 0;
  for (const double difference : differences) squares += difference * difference;
  const auto pairs = static_cast<double>(differences.size());
  return std::max(of_counting, (kPairsAssumed * of_counting + pairs * squares) / (kPairsAssumed + pairs - 1));
}

// A function with next to no samples cannot stand out, so it is no further chance of doing so.
double chances_to_stand_out(const FunctionMoves& moves, const CallTime& time) {
  constexpr double kLeastShare = 0.005;
  constexpr std::ptrdiff_t kFewest = 20;
  const auto notable = std::ranges::count_if(moves, [&](const auto& entry) {
    return entry.second.time_ns.reference > kLeastShare * time.baseline_ns;
  });
  return static_cast<double>(std::max(notable, kFewest));
}

// How much more or less the candidate's `time_ns` would be at that bound of the ratio.
double error_from_ratio(double time_ns, const Estimate& ratio, std::optional<double> bound) {
  return time_ns * std::abs(bound.value_or(ratio.estimate) / ratio.estimate - 1);
}

double in_quadrature(double first, double second) { return std::sqrt(first * first + second * second); }

}  // namespace

FunctionMoves moves_between(const PerArm<ArmCharges>& charges, const CallTime& time) {
  FunctionMoves moves;
  for (const std::string& function : charged_functions(charges)) {
    for (const Arm arm : kArms)
      moves[function].time_ns[arm] = charges[arm].ns(charges[arm].of(function).total());
  }
  const double freedom = kPairsAssumed + static_cast<double>(sampled_pairs(charges)) - 1;
  const double usual_errors = stats::student_upper_quantile(freedom, kChanceEachSide);
  const double errors_to_stand_out =
      stats::student_upper_quantile(freedom, kChanceEachSide / chances_to_stand_out(moves, time));
  for (auto& [function, move] : moves) {
    const double change = move.time_ns.subject - move.time_ns.reference;
    const double error = std::sqrt(variance_of_move(function, charges));
    const double below = error_from_ratio(move.time_ns.subject, time.ratio, time.ratio.low);
    const double above = error_from_ratio(move.time_ns.subject, time.ratio, time.ratio.high);
    move.sampling_error_ns = usual_errors * error;
    move.change_ns = {change};
    if (time.ratio.low) move.change_ns.low = change - in_quadrature(move.sampling_error_ns, below);
    if (time.ratio.high) move.change_ns.high = change + in_quadrature(move.sampling_error_ns, above);
    move.stands_out =
        std::abs(change) > in_quadrature(errors_to_stand_out * error, change > 0 ? below : above);
  }
  return moves;
}

bool account_for_change(const FunctionMoves& moves, const CallTime& time) {
  constexpr double kLeastPartNamed = 0.5;
  constexpr double kMostPartLeft = 0.25;
  const double whole = time.baseline_ns * (time.ratio.estimate - 1);
  double named = 0;
  double time_of_rest = 0;
  for (const auto& [function, move] : moves) {
    named += move.stands_out ? move.change_ns.estimate : 0;
    time_of_rest += move.stands_out ? 0 : move.time_ns.subject;
  }
  const double rest = whole - named;
  const double open = error_from_ratio(time_of_rest, time.ratio, rest > 0 ? time.ratio.low : time.ratio.high);
  return whole != 0 && named / whole >= kLeastPartNamed &&
         std::abs(rest) <= kMostPartLeft * std::abs(whole) + open;
}

}  // namespace assay
