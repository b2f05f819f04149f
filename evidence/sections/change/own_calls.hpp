#pragma once

// Both arms' stacks, reduced to the project's own functions under names that the arms share.

#include "evidence/observation/arm.hpp"
#include "evidence/observation/cpu_profile.hpp"

namespace assay {

// False for the system's libraries and headers, and for states such as [waiting].
bool is_own_code(const CallStacks& profile, const ProfileFrame& frame);

// An index into OwnCalls::names.
using FunctionId = std::size_t;

struct OwnCall {
  FunctionId function = 0;
  FunctionId host = 0;  // the compiled function that holds its code: itself, unless it was inlined
  const ProfileFrame* frame = nullptr;
};

struct OwnStack {
  int index = 0;  // among the profile's stacks
  double hits = 0;
  double weight = 0;
  bool has_own_code = false;
  std::vector<OwnCall> calls;  // outermost first; without own code, the innermost frame alone
  std::size_t charged = 0;  // the call that the samples count for: the last, unless its work is its caller's
  std::optional<FunctionId> leaf;     // the library function that was running, if that is not the last call
  std::vector<FunctionId> functions;  // of every frame, the libraries' too

  FunctionId charged_function() const { return calls[charged].function; }
};

struct OwnCalls {
  std::vector<std::string> names;
  PerArm<const CpuProfile*> profiles;
  PerArm<std::vector<OwnStack>> stacks;  // those with samples
};

// Where either arm has no debug information for a function, what is inlined into it counts as its own in
// both. The profiles must outlive the result. Throws Error if one is malformed.
OwnCalls own_calls_of(const CpuProfile& baseline, const CpuProfile& candidate);

}  // namespace assay
