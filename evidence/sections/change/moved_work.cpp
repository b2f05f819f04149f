#include "evidence/sections/change/moved_work.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

using CallEdge = std::pair<FunctionId, FunctionId>;  // the caller, and the function that it calls

struct CallsOfArm {
  std::set<CallEdge> edges;
  std::vector<bool> has_function;
};

CallsOfArm calls_in(const OwnCalls& calls, Arm arm) {
  CallsOfArm seen{.has_function = std::vector<bool>(calls.names.size())};
  for (const OwnStack& stack : calls.stacks[arm]) {
    for (std::size_t depth = 0; depth < stack.calls.size(); ++depth) {
      seen.has_function[stack.calls[depth].function] = true;
      if (depth > 0) seen.edges.emplace(stack.calls[depth - 1].function, stack.calls[depth].function);
    }
  }
  return seen;
}

// The samples of one function below one caller, where the other arm makes no such call.
struct OneSidedCall {
  FunctionId caller = 0;  // the nearest that both arms have
  FunctionId function = 0;
  double time_ns = 0;
  std::vector<std::pair<OwnStack*, std::size_t>> stacks;  // each with the caller's depth
};

std::vector<OneSidedCall> one_sided_calls(std::vector<OwnStack>& stacks, const ArmCharges& charges,
                                          const CallsOfArm& other_arm) {
  std::map<CallEdge, OneSidedCall> found;
  for (OwnStack& stack : stacks) {
    if (stack.charged == 0) continue;
    const FunctionId function = stack.charged_function();
    std::size_t depth = stack.charged - 1;
    if (other_arm.edges.contains({stack.calls[depth].function, function})) continue;
    while (depth > 0 && !other_arm.has_function[stack.calls[depth].function]) --depth;
    const FunctionId caller = stack.calls[depth].function;
    if (caller == function || !other_arm.has_function[caller]) continue;
    OneSidedCall& call = found.try_emplace({caller, function}, OneSidedCall{caller, function}).first->second;
    call.time_ns += charges.ns(stack.weight);
    call.stacks.emplace_back(&stack, depth);
  }
  std::vector<OneSidedCall> calls;
  calls.reserve(found.size());
  for (auto& entry : found) calls.push_back(std::move(entry.second));
  return calls;
}

void follow_calls_of(Arm arm, OwnCalls& calls, const ArmCharges& charges, const FunctionMoves& moves,
                     MovedWork& moved) {
  constexpr double kLeastPartGained = 0.5;  // a callee that only got a new caller keeps its time
  constexpr double kLeastPartLost = 0.25;   // by the caller
  const auto move_of = [&](FunctionId function) {
    const auto found = moves.find(calls.names[function]);
    return found == moves.end() ? FunctionMove{} : found->second;
  };
  const auto excess_ns = [&](const FunctionMove& move) {
    return move.time_ns[arm] - move.time_ns[other(arm)];
  };

  std::vector<OneSidedCall> found = one_sided_calls(calls.stacks[arm], charges, calls_in(calls, other(arm)));
  std::map<FunctionId, double> lost_ns;  // by each caller, and not yet put down to a call
  for (const OneSidedCall& call : found) {
    const FunctionMove caller = move_of(call.caller);
    lost_ns[call.caller] = caller.stands_out ? -excess_ns(caller) : 0;
  }
  // The call that fits its caller's loss best has the first claim to it.
  const auto misfit = [&](const OneSidedCall& call) { return std::abs(call.time_ns - lost_ns[call.caller]); };
  std::stable_sort(found.begin(), found.end(),
                   [&](const auto& a, const auto& b) { return misfit(a) < misfit(b); });
  for (const OneSidedCall& call : found) {
    if (call.time_ns <= 0 || lost_ns[call.caller] < kLeastPartLost * call.time_ns ||
        excess_ns(move_of(call.function)) < kLeastPartGained * call.time_ns)
      continue;
    lost_ns[call.caller] -= call.time_ns;
    for (const auto& [stack, depth] : call.stacks) stack->charged = depth;
    moved[calls.names[call.caller]][arm].push_back(calls.names[call.function]);
  }
}

}  // namespace

MovedWork follow_moved_work(OwnCalls& calls, const PerArm<ArmCharges>& charges, const FunctionMoves& moves) {
  MovedWork moved;
  for (const Arm arm : kArms) follow_calls_of(arm, calls, charges[arm], moves, moved);
  return moved;
}

}  // namespace assay
