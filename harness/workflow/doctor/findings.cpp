// The words of `assay doctor`.
#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "harness/workflow/doctor/examination.hpp"

namespace assay {
namespace {

constexpr double kNoisyVariation = 0.02;
constexpr double kBusyPercent = 10;
constexpr double kStolenPercent = 2;

std::string doctor_row(std::string_view name, std::string_view finding) {
  return fmt::format("  {:<18}{}\n", name, finding);
}

std::string unavailable(const Refusal& refusal) { return "unavailable: " + refusal.cause; }

std::string describe_engine(const EngineCheck& check) {
  if (check.refusal) return unavailable(*check.refusal);
  const std::string rates =
      fmt::format("{:.0f} Hz by default, {:.0f} Hz at most", check.default_rate_hz, check.highest_rate_hz);
  if (!check.sample_cost_ns) return "opens, but gave no sample in a trial; " + rates;
  return fmt::format("works; {}; a sample costs {} ({:.1f}% overhead)", rates,
                     format_ns(*check.sample_cost_ns), *check.sample_cost_ns * check.default_rate_hz / 1e7);
}

std::string describe_event(const EventCheck& check) {
  if (check.support.refusal) return unavailable(*check.support.refusal);
  if (!probe::needs_hardware(probe_event(check.event))) return "works";
  return check.support.precise_ip >= 2 ? "works, with precise addresses" : "works; addresses may skid";
}

std::string describe_machine(const HostFacts& host) {
  std::string text =
      doctor_row("processor", fmt::format("{}, {}", host.cpu, counted(host.usable_cores, "usable core")));
  if (host.kernel) text += doctor_row("kernel", *host.kernel);
  if (host.virtualisation) text += doctor_row("virtualisation", *host.virtualisation);
  if (host.container) text += doctor_row("container", *host.container);
  if (host.governor) text += doctor_row("governor", *host.governor);
  return text;
}

std::string describe_noise(const Examination& examination) {
  std::string text =
      doctor_row("fixed work", fmt::format("varies by {:.1f}% typically; the slowest took {:.0f}% longer",
                                           100 * examination.noise.typical, 100 * examination.noise.worst));
  if (const auto& load = examination.host.other_load_percent) {
    text += doctor_row("other processes", fmt::format("use {:.0f}% of the cores", load->mean));
  }
  if (const auto& steal = examination.host.steal_percent) {
    text += doctor_row("the hypervisor", fmt::format("takes {:.1f}% of their time", steal->mean));
  }
  return text;
}

// One line for each remedy, naming all that it would unlock.
void advise_on_refusals(const Examination& examination, std::vector<std::string>& advice) {
  std::vector<std::pair<std::string, std::vector<std::string>>> remedies;
  const auto add = [&remedies](const std::optional<Refusal>& refusal, std::string subject) {
    if (!refusal) return;
    auto same = std::find_if(remedies.begin(), remedies.end(),
                             [&](const auto& row) { return row.first == refusal->remedy; });
    if (same == remedies.end()) same = remedies.insert(same, {refusal->remedy, {}});
    same->second.push_back(std::move(subject));
  };
  add(examination.probe_refusal, "any profile");
  for (const EngineCheck& check : examination.engines)
    add(check.refusal, fmt::format("the {} engine", name_of(check.engine)));
  for (const EventCheck& check : examination.events)
    add(check.support.refusal, std::string(name_of(check.event)));
  for (const auto& [remedy, subjects] : remedies)
    advice.push_back(fmt::format("For {}: {}", join(subjects, ", "), remedy));
}

}  // namespace

std::vector<std::string> advice_for(const Examination& examination) {
  const HostFacts& host = examination.host;
  std::vector<std::string> advice;
  if (host.other_load_percent && host.other_load_percent->mean > kBusyPercent) {
    advice.emplace_back(
        "Stop other work while measuring: it widens every interval and inflates absolute times.");
  }
  if (host.steal_percent && host.steal_percent->mean > kStolenPercent) {
    advice.emplace_back("Use dedicated cores: the hypervisor gives these to other machines.");
  }
  if (host.quota_cores && *host.quota_cores < host.usable_cores) {
    advice.push_back(fmt::format("Lift the CPU quota of {:.1f} cores: it pauses workloads that use more.",
                                 *host.quota_cores));
  }
  if (host.governor && *host.governor != "performance") {
    advice.emplace_back("Hold the clock steady: as root, run `cpupower frequency-set -g performance`.");
  }
  if (host.turbo == true)
    advice.emplace_back("Turn off turbo boost if absolute times must repeat from day to day.");
  if (examination.noise.typical > kNoisyVariation) {
    advice.emplace_back("Timings are noisy here: prefer comparisons to budgets, and give them more --time.");
  }
  advise_on_refusals(examination, advice);
  return advice;
}

std::string describe_examination(const Examination& examination) {
  std::string text = "Machine\n" + describe_machine(examination.host) + "\nSampler\n";
  text += doctor_row("probe", examination.probe_refusal ? unavailable(*examination.probe_refusal) : "loads");
  for (const EngineCheck& check : examination.engines) {
    text += doctor_row(fmt::format("{} engine", name_of(check.engine)), describe_engine(check));
  }
  text += "\nEvents\n";
  for (const EventCheck& check : examination.events)
    text += doctor_row(name_of(check.event), describe_event(check));
  text += "\nNoise\n" + describe_noise(examination) + "\nWhat to change\n";
  const std::vector<std::string> advice = advice_for(examination);
  for (const std::string& line : advice) text += "  - " + line + "\n";
  return advice.empty() ? text + "  Nothing.\n" : text;
}

}  // namespace assay
