#include "evidence/sections/cpu/weights.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

// Keeps every sum over a profile far from overflow.
constexpr double kLargestTotal = 1e18;

void check_index(int index, std::size_t size, std::string_view what) {
  if (index < 0 || static_cast<std::size_t>(index) >= size) {
    throw Error("the CPU profile refers to {} {}, and has {}", what, index, size);
  }
}

// Returns the sum of all its counts.
double check_process(const CpuProfile& profile, const ProcessSamples& process) {
  if (process.hits.size() != process.stacks.size() || process.weights.size() != process.stacks.size()) {
    throw Error("the CPU profile has a process whose stacks, hits and weights differ in number");
  }
  for (const int stack : process.stacks) check_index(stack, profile.stacks.size(), "stack");
  double total = 0;
  const auto add = [&total](std::int64_t count) {
    if (count < 0) throw Error("the CPU profile holds the negative count {}", count);
    total += static_cast<double>(count);
  };
  std::for_each(process.hits.begin(), process.hits.end(), add);
  std::for_each(process.weights.begin(), process.weights.end(), add);
  for (const std::int64_t count :
       {process.calls, process.wall_ns, process.cpu_ns.value_or(0), process.kernel_ns.value_or(0),
        process.images, process.threads, process.missed_threads, process.timer_threads,
        process.lost_to_full_trace, process.lost_in_kernel, process.outside_timed_part}) {
    add(count);
  }
  return total;
}

void add_state_stack(CpuProfile& whole, std::string name, std::int64_t weight) {
  if (weight == 0) return;
  whole.frames.push_back({.function = std::move(name)});
  whole.stacks.push_back({.frames = {static_cast<int>(whole.frames.size()) - 1}});
  ProcessSamples& process = whole.processes.front();
  process.stacks.push_back(static_cast<int>(whole.stacks.size()) - 1);
  process.hits.push_back(0);
  process.weights.push_back(weight);
}

}  // namespace

void check_profile(const CpuProfile& profile) {
  for (const ProfileFrame& frame : profile.frames) {
    if (frame.module) check_index(*frame.module, profile.modules.size(), "module");
  }
  for (const ProfileStack& stack : profile.stacks) {
    if (stack.frames.empty()) throw Error("the CPU profile has a stack without frames");
    for (const int frame : stack.frames) check_index(frame, profile.frames.size(), "frame");
  }
  double total = 0;
  for (const ProcessSamples& process : profile.processes) total += check_process(profile, process);
  if (total > kLargestTotal) throw Error("the CPU profile's counts add up to more than 10^18");
}

bool is_waiting(const CallStacks& profile, int stack) {
  return profile.frames[profile.stacks[stack].frames.front()].function == kWaitingFrame;
}

CpuAccount cpu_account(const CpuProfile& profile, const ProcessSamples& process) {
  CpuAccount account;
  if (!is_time(profile.sampler.event)) return account;
  for (std::size_t i = 0; i < process.stacks.size(); ++i) {
    if (!is_waiting(profile, process.stacks[i])) account.sampled_ns += process.weights[i];
  }
  const std::int64_t unsampled = std::max<std::int64_t>(process.cpu_ns.value_or(0) - account.sampled_ns, 0);
  if (profile.sampler.engine == SamplerEngine::perf) {
    account.kernel_ns = std::min(unsampled, process.kernel_ns.value_or(0));
  }
  account.other_ns = unsampled - account.kernel_ns;
  return account;
}

CpuAccount cpu_account(const CpuProfile& profile) {
  CpuAccount total;
  for (const ProcessSamples& process : profile.processes) {
    const CpuAccount account = cpu_account(profile, process);
    total.sampled_ns += account.sampled_ns;
    total.kernel_ns += account.kernel_ns;
    total.other_ns += account.other_ns;
  }
  return total;
}

std::vector<StackTotal> stack_totals(const CpuProfile& profile) {
  std::vector<StackTotal> totals(profile.stacks.size());
  for (const ProcessSamples& process : profile.processes) {
    for (std::size_t i = 0; i < process.stacks.size(); ++i) {
      StackTotal& total = totals[process.stacks[i]];
      total.stack = process.stacks[i];
      total.hits += process.hits[i];
      total.weight += process.weights[i];
    }
  }
  std::erase_if(totals, [](const StackTotal& total) { return total.hits == 0 && total.weight == 0; });
  return totals;
}

CpuProfile whole_profile(const CpuProfile& profile) {
  check_profile(profile);
  CpuProfile whole = profile;
  whole.processes = {ProcessSamples{.calls = 0}};
  ProcessSamples& sum = whole.processes.front();
  for (const StackTotal& total : stack_totals(profile)) {
    sum.stacks.push_back(total.stack);
    sum.hits.push_back(total.hits);
    sum.weights.push_back(total.weight);
  }
  for (const ProcessSamples& process : profile.processes) {
    sum.calls += process.calls;
    sum.wall_ns += process.wall_ns;
  }
  const CpuAccount account = cpu_account(profile);
  add_state_stack(whole, "[kernel]", account.kernel_ns);
  add_state_stack(whole, "[unsampled]", account.other_ns);
  return whole;
}

std::optional<std::string> source_of(const ProfileFrame& frame) {
  if (!frame.file || !frame.line) return std::nullopt;
  return fmt::format("{}:{}", *frame.file, *frame.line);
}

}  // namespace assay
