#pragma once

// Each sample is charged to one function: the innermost on its stack that is the project's own. So a function
// that starts to call std::sort or malloc is charged for them, and the charges add up to the whole.

#include <set>

#include "evidence/sections/change/own_calls.hpp"

namespace assay {

// Weights are in nanoseconds.
struct FunctionCharge {
  std::vector<double> by_process;
  double inclusive = 0;
  std::map<std::string, double> by_leaf;  // the library function that was running, if not this one
  std::map<std::string, double> by_line;
  std::set<std::string> hosts;  // the compiled functions that hold its code: itself, unless it was inlined

  double total() const;
};

// One arm's charges, and what turns their weights into nanoseconds per call.
struct ArmCharges {
  std::map<std::string, FunctionCharge> functions;
  std::vector<double> process_totals;
  double samples = 0;
  double total = 0;
  double call_ns = 0;
  FunctionCharge none;

  const FunctionCharge& of(const std::string& function) const;
  double ns(double weight) const { return call_ns * weight / total; }
};

// CPU time that no sample stands for is charged to [kernel] and [unsampled].
PerArm<ArmCharges> charge_samples(const OwnCalls& calls, const PerArm<double>& call_ns);

// Those that either arm has charged any time to, in the order of their names.
std::set<std::string> charged_functions(const PerArm<ArmCharges>& charges);

}  // namespace assay
