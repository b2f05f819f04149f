#include "evidence/sections/change/charging.hpp"

#include <numeric>
#include <utility>

#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

FunctionCharge& charge_of(const std::string& function, ArmCharges& charges) {
  FunctionCharge& charge = charges.functions[function];
  charge.by_process.resize(charges.process_totals.size());
  return charge;
}

// Returns, for each of the profile's stacks, the charge that its samples go to.
std::vector<FunctionCharge*> charge_stacks(const OwnCalls& calls, Arm arm, ArmCharges& charges) {
  std::vector<FunctionCharge*> by_function(calls.names.size());
  const auto charge_for = [&](FunctionId function) -> FunctionCharge& {
    if (by_function[function] == nullptr) by_function[function] = &charge_of(calls.names[function], charges);
    return *by_function[function];
  };
  std::vector<const OwnStack*> last_seen_in(calls.names.size());
  std::vector<FunctionCharge*> by_stack(calls.profiles[arm]->stacks.size());
  for (const OwnStack& stack : calls.stacks[arm]) {
    for (const FunctionId function : stack.functions) {
      if (std::exchange(last_seen_in[function], &stack) != &stack)
        charge_for(function).inclusive += stack.weight;
    }
    const OwnCall& call = stack.calls[stack.charged];
    FunctionCharge& charge = charge_for(call.function);
    if (stack.leaf) charge.by_leaf[calls.names[*stack.leaf]] += stack.weight;
    if (const auto line = source_of(*call.frame)) charge.by_line[*line] += stack.weight;
    charge.hosts.insert(calls.names[call.host]);
    charges.samples += stack.hits;
    by_stack[stack.index] = &charge;
  }
  return by_stack;
}

void charge_unsampled(const char* name, std::int64_t weight, std::size_t process, ArmCharges& charges) {
  if (weight == 0) return;
  FunctionCharge& charge = charge_of(name, charges);
  charge.by_process[process] += weight;
  charge.inclusive += weight;
  charges.process_totals[process] += weight;
}

ArmCharges charge_arm(const OwnCalls& calls, Arm arm, double call_ns) {
  const CpuProfile& profile = *calls.profiles[arm];
  ArmCharges charges{.process_totals = std::vector<double>(profile.processes.size()), .call_ns = call_ns};
  charges.none.by_process = charges.process_totals;
  const std::vector<FunctionCharge*> charge_by_stack = charge_stacks(calls, arm, charges);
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
  charges.total = std::accumulate(charges.process_totals.begin(), charges.process_totals.end(), 0.0);
  return charges;
}

}  // namespace

double FunctionCharge::total() const { return std::accumulate(by_process.begin(), by_process.end(), 0.0); }

const FunctionCharge& ArmCharges::of(const std::string& function) const {
  const auto found = functions.find(function);
  return found == functions.end() ? none : found->second;
}

PerArm<ArmCharges> charge_samples(const OwnCalls& calls, const PerArm<double>& call_ns) {
  return {charge_arm(calls, Arm::reference, call_ns.reference),
          charge_arm(calls, Arm::subject, call_ns.subject)};
}

std::set<std::string> charged_functions(const PerArm<ArmCharges>& charges) {
  std::set<std::string> functions;
  for (const Arm arm : kArms) {
    for (const auto& [function, charge] : charges[arm].functions) {
      if (charge.total() > 0) functions.insert(function);
    }
  }
  return functions;
}

}  // namespace assay
