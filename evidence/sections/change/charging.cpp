#include "evidence/sections/change/charging.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "evidence/base/text.hpp"
#include "evidence/sections/cpu/weights.hpp"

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

// An offset into one arm's module means nothing in the other's.
std::string common_name(const CallStacks& profile, const ProfileFrame& frame) {
  if (frame.named) return frame.function;
  if (!is_in_system_module(profile, frame)) return "[unnamed code]";
  return frame.function.substr(0, frame.function.rfind("+0x"));
}

FunctionCharge& charge_of(const std::string& function, ArmCharges& charges) {
  FunctionCharge& charge = charges.functions[function];
  charge.by_process.resize(charges.process_totals.size());
  return charge;
}

// Charges one profile's stacks. All that follows from a frame alone is worked out once.
class StackCharger {
 public:
  StackCharger(const CallStacks& profile, const std::set<std::string>& opaque, ArmCharges& charges)
      : charges_(charges) {
    std::map<std::string, std::size_t> numbers;
    for (const ProfileFrame& frame : profile.frames) {
      const auto [entry, is_new] = numbers.try_emplace(common_name(profile, frame), functions_.size());
      const std::string& name = entry->first;
      if (is_new) functions_.push_back({name, opaque.contains(name)});
      frames_.push_back({entry->second, source_of(frame), frame.inlined, is_own_code(profile, frame),
                         !is_in_system_module(profile, frame) && !has_library_name(name)});
    }
  }

  // Returns the charge that the stack's samples go to.
  FunctionCharge& charge_stack(const ProfileStack& stack, double weight) {
    const Frame* leaf = &frames_[stack.frames.back()];
    Place own;
    Function* host = &functions_[leaf->function];
    for (auto index = stack.frames.rbegin(); index != stack.frames.rend(); ++index) {
      const Frame& frame = frames_[*index];
      Function& function = functions_[frame.function];
      if (!frame.inlined) host = &function;
      if (host->is_opaque && frame.inlined && index != stack.frames.rbegin()) continue;
      leaf = &frame;
      if (host->is_opaque ? frame.is_own_if_opaque : frame.is_own) own = {&frame, host};
      if (std::exchange(function.last_seen_in, &stack) != &stack) charge_for(function).inclusive += weight;
    }
    const Place charged = own.frame != nullptr ? own : Place{leaf, host};
    FunctionCharge& charge = charge_for(functions_[charged.frame->function]);
    if (charged.frame != leaf) charge.by_leaf[functions_[leaf->function].name] += weight;
    if (charged.frame->line) charge.by_line[*charged.frame->line] += weight;
    charge.hosts.insert(charged.host->name);
    return charge;
  }

 private:
  // As both arms can name it.
  struct Function {
    std::string name;
    bool is_opaque = false;
    FunctionCharge* charge = nullptr;
    const ProfileStack* last_seen_in = nullptr;
  };

  struct Frame {
    std::size_t function = 0;
    std::optional<std::string> line;
    bool inlined = false;
    bool is_own = false;
    bool is_own_if_opaque = false;
  };

  struct Place {
    const Frame* frame = nullptr;
    const Function* host = nullptr;  // the compiled function that holds its code
  };

  FunctionCharge& charge_for(Function& function) {
    if (function.charge == nullptr) function.charge = &charge_of(function.name, charges_);
    return *function.charge;
  }

  ArmCharges& charges_;
  std::vector<Function> functions_;
  std::vector<Frame> frames_;
};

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
  StackCharger charger(profile, opaque, charges);
  for (const StackTotal& total : stack_totals(profile)) {
    charge_by_stack[total.stack] = &charger.charge_stack(profile.stacks[total.stack], total.weight);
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
