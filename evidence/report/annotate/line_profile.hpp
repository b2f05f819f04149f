#pragma once

// One arm's samples by function and by source line.

#include <set>

#include "evidence/observation/cpu_profile.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

// A name within one file. Overloads there count as one function.
struct SampledFunction {
  std::string name;
  std::optional<std::string> file;
  bool is_own = false;
  double self = 0;   // with the system's libraries and headers that it calls, as in `change_attribution`
  double total = 0;  // with all that it calls
  std::set<std::string> inlined_into;  // the compiled functions that hold a copy
};

struct LineWeights {
  double self = 0;
  std::vector<double> by_process;  // with all that it calls
  std::map<std::string, double> callees;

  double total() const;
  void add(const LineWeights& more);
};

// By line number; 0 holds the samples without one.
using FunctionLines = std::map<int, LineWeights>;

class LineProfile {
 public:
  // `profile` must outlive this. Throws Error if it is malformed.
  // With `counts_samples`, each sample of CPU time weighs the same, as in the table of hotspots.
  explicit LineProfile(const CpuProfile& profile, bool counts_samples = false);

  const CpuProfile& profile() const { return profile_; }
  const std::vector<SampledFunction>& functions() const { return functions_; }
  // `function` is one of `functions()`. In a recursion only the innermost call counts, so the lines add up to
  // the function's total.
  FunctionLines lines_of(const SampledFunction& function) const;

  double samples() const { return samples_; }
  // The weight of all samples, and the same with the CPU time that no sample stands for.
  double sampled_weight() const { return sampled_weight_; }
  double whole_weight() const;
  // The lines' share of the latter, from 0 to 1.
  Estimate share_of(const LineWeights& weights) const;

 private:
  // Where in the stack the frame is that its samples count for as `self`.
  std::size_t charged_depth(const ProfileStack& stack) const;
  void add_stack(const ProfileStack& stack, double weight);

  const CpuProfile& profile_;
  bool counts_samples_;
  std::vector<SampledFunction> functions_;
  std::vector<std::size_t> function_by_frame_;
  std::vector<double> process_weights_;
  double sampled_weight_ = 0;
  double samples_ = 0;
};

}  // namespace assay
