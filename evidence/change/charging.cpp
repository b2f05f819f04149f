#include "evidence/change/charging.hpp"

#include <algorithm>
#include <numeric>

#include "evidence/profile/weights.hpp"
#include "evidence/support/text.hpp"

namespace assay {
namespace {

bool is_system_path(std::string_view path) {
  return path.starts_with("/usr/") || path.starts_with("/lib/") || path.starts_with("/lib64/") ||
         path.starts_with('[') || contains(path, "/include/c++/");
}

bool is_in_system_module(const CallStacks& profile, const ProfileFrame& frame) {
  if (!frame.module) return true;
  const std::string& path = profile.modules[*frame.module].path;
  return is_system_path(path) || contains(path, "/lib/assay/");
}

bool has_library_name(std::string_view function) {
  return function.starts_with("std::") || function.starts_with("__gnu_cxx::") || function.ends_with("@plt") ||
         function.starts_with("assay::") || function == "_start";
}

// A frame as both arms can name it.
struct CommonFrame {
  std::string function;
  std::string host;
  std::optional<std::string> line;
  bool own = false;
};

// An offset into one arm's module means nothing in the other's.
std::string common_name(const CallStacks& profile, const ProfileFrame& frame) {
  if (frame.named) return frame.function;
  if (!is_in_system_module(profile, frame)) return "[unnamed code]";
  return frame.function.substr(0, frame.function.rfind("+0x"));
}

// Innermost first, and never empty.
std::vector<CommonFrame> common_frames(const CallStacks& profile, const ProfileStack& stack,
                                       const std::set<std::string>& opaque) {
  std::vector<CommonFrame> frames;
  std::string host;
  for (auto index = stack.frames.rbegin(); index != stack.frames.rend(); ++index) {
    const ProfileFrame& frame = profile.frames[*index];
    const std::string name = common_name(profile, frame);
    const bool is_host = !frame.inlined || frames.empty();
    if (is_host) host = name;
    const bool is_opaque = opaque.contains(host);
    if (is_opaque && !is_host) continue;
    const bool own = is_opaque ? !is_in_system_module(profile, frame) && !has_library_name(name)
                               : is_own_code(profile, frame);
    frames.push_back({name, host, source_of(frame), own});
  }
  std::reverse(frames.begin(), frames.end());
  return frames;
}

FunctionCharge& charge_of(const std::string& function, ArmCharges& charges) {
  FunctionCharge& charge = charges.functions[function];
  charge.by_process.resize(charges.process_totals.size());
  return charge;
}

// Returns the charge that the stack's samples go to.
FunctionCharge& charge_stack(const std::vector<CommonFrame>& frames, double weight, ArmCharges& charges) {
  const auto own =
      std::find_if(frames.begin(), frames.end(), [](const CommonFrame& frame) { return frame.own; });
  const CommonFrame& charged = own != frames.end() ? *own : frames.front();
  FunctionCharge& charge = charge_of(charged.function, charges);
  if (&charged != &frames.front()) charge.by_leaf[frames.front().function] += weight;
  if (charged.line) charge.by_line[*charged.line] += weight;
  charge.hosts.insert(charged.host);

  std::set<std::string_view> on_stack;
  for (const CommonFrame& frame : frames) {
    if (on_stack.insert(frame.function).second) charge_of(frame.function, charges).inclusive += weight;
  }
  return charge;
}

void charge_unsampled(const char* name, std::int64_t weight, std::size_t process, ArmCharges& charges) {
  if (weight == 0) return;
  FunctionCharge& charge = charge_of(name, charges);
  charge.by_process[process] += weight;
  charge.inclusive += weight;
  charges.process_totals[process] += weight;
}

}  // namespace

bool is_own_code(const CallStacks& profile, const ProfileFrame& frame) {
  return !is_in_system_module(profile, frame) && !has_library_name(frame.function) &&
         !is_system_path(frame.file.value_or(""));
}

double FunctionCharge::total() const { return std::accumulate(by_process.begin(), by_process.end(), 0.0); }

double ArmCharges::total() const {
  return std::accumulate(process_totals.begin(), process_totals.end(), 0.0);
}

std::set<std::string> functions_without_lines(const CpuProfile& first, const CpuProfile& second) {
  std::set<std::string> functions;
  for (const CpuProfile* profile : {&first, &second}) {
    std::set<std::string> with_lines;
    for (const ProfileFrame& frame : profile->frames) {
      if (frame.file) with_lines.insert(frame.function);
    }
    for (const ProfileFrame& frame : profile->frames) {
      if (!frame.inlined && !with_lines.contains(frame.function))
        functions.insert(common_name(*profile, frame));
    }
  }
  return functions;
}

ArmCharges charge_samples(const CpuProfile& profile, const std::set<std::string>& opaque) {
  ArmCharges charges{.process_totals = std::vector<double>(profile.processes.size())};
  std::vector<FunctionCharge*> charge_by_stack(profile.stacks.size());
  for (const StackTotal& total : stack_totals(profile)) {
    const auto frames = common_frames(profile, profile.stacks[total.stack], opaque);
    charge_by_stack[total.stack] = &charge_stack(frames, total.weight, charges);
    charges.samples += total.hits;
  }
  for (std::size_t number = 0; number < profile.processes.size(); ++number) {
    const ProcessSamples& process = profile.processes[number];
    for (std::size_t i = 0; i < process.stacks.size(); ++i) {
      if (process.weights[i] == 0) continue;
      charge_by_stack[process.stacks[i]]->by_process[number] += process.weights[i];
      charges.process_totals[number] += process.weights[i];
    }
    const CpuAccount account = cpu_account(profile, process);
    charge_unsampled("[kernel]", account.kernel_ns, number, charges);
    charge_unsampled("[unsampled]", account.other_ns, number, charges);
  }
  return charges;
}

}  // namespace assay
