#pragma once

// Each sample is charged to one function: the innermost on its stack that is the project's own. So a function
// that starts to call std::sort or malloc is charged for them, and the charges add up to the whole.

#include <set>

#include "evidence/observation/cpu_profile.hpp"

namespace assay {

// False for the system's libraries and headers, and for states such as [waiting].
bool is_own_code(const CallStacks& profile, const ProfileFrame& frame);

// Weights are in nanoseconds.
struct FunctionCharge {
  std::vector<double> by_process;
  double inclusive = 0;
  std::map<std::string, double> by_leaf;  // the library function that was running, if not this one
  std::map<std::string, double> by_line;
  std::set<std::string> hosts;  // the compiled functions that hold its code: itself, unless it was inlined

  double total() const;
};

struct ArmCharges {
  std::map<std::string, FunctionCharge> functions;
  std::vector<double> process_totals;
  double samples = 0;

  double total() const;
};

// The compiled functions that either profile has no debug information for.
std::set<std::string> functions_without_lines(const CpuProfile& first, const CpuProfile& second);

// What is inlined into the `opaque` functions counts as theirs, so that an arm with debug information is read
// like one without. CPU time that no sample stands for is charged to [kernel] and [unsampled].
ArmCharges charge_samples(const CpuProfile& profile, const std::set<std::string>& opaque);

}  // namespace assay
