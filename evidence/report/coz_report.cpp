// The format of Coz's profiles: a line of tab-separated fields for each experiment, followed by a line for
// each progress point. Its viewer compares each target's experiments with those of that target at a speed-up
// of 0.

#include <cmath>
#include <ostream>
#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/causal_tables.hpp"
#include "evidence/report/report.hpp"

namespace assay {
namespace {

// The format has only whole numbers, and a mean of 0.6 spans in flight would read as 0. Latency is that mean
// over the rate of arrivals, so scaling both changes no curve.
constexpr double kSpanScale = 1000;

// A line has Coz's own kind of name. Names must differ, or the viewer would pool their targets.
std::vector<std::string> coz_target_names(const CausalProfile& profile) {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const TargetFacts& facts : profile.targets) {
    const std::string full =
        code_place_text({causal_target_name({facts, facts.kind, facts.wait}), facts.source});
    const std::string name = printable(facts.kind == TargetKind::line ? facts.source.value_or(full) : full);
    names.push_back(taken.insert(name).second ? name : fmt::format("{} #{}", name, names.size() + 1));
  }
  return names;
}

void write_coz_window(const CausalProfile& profile, const std::string& target, int speedup_percent,
                      const CausalWindow& window, std::ostream& out) {
  const double virtual_ns = static_cast<double>(window.real_ns) - static_cast<double>(window.delay_ns);
  out << fmt::format("experiment\tselected={}\tspeedup={:.2f}\tduration={:.0f}\tselected-samples=0\n", target,
                     speedup_percent / 100.0, virtual_ns);
  for (std::size_t i = 0; i < profile.progress.size(); ++i) {
    const std::string name = printable(profile.progress[i].name);
    out << fmt::format("throughput-point\tname={}\tdelta={}\n", name, window.visits[i]);
    if (profile.progress[i].kind != ProgressKind::span || virtual_ns <= 0) continue;
    out << fmt::format(
        "latency-point\tname={0} (latency)\tarrivals={1:.0f}\tdepartures={1:.0f}\tdifference={2:.0f}\n", name,
        kSpanScale * static_cast<double>(window.visits[i]),
        kSpanScale * static_cast<double>(window.in_flight_ns[i]) / virtual_ns);
  }
}

const CausalProfile& only_causal_profile(const Report& report) {
  std::vector<const Evidence*> profiled;
  for (const Evidence& evidence : report.cases) {
    const auto& causal = evidence.record.causal;
    if (evidence.observations.arms.subject.causal_profile && causal && causal->experiments > 0)
      profiled.push_back(&evidence);
  }
  if (profiled.empty()) {
    throw Error(
        "this evidence holds no causal experiment: none ran, or their trace was withheld. Measure with "
        "--profile "
        "causal.");
  }
  if (profiled.size() > 1) {
    throw Error("a .coz file holds one case, and {} have experiments; choose with --case, as in --case '{}'",
                profiled.size(), printable(profiled.front()->record.workload.name));
  }
  return *profiled.front()->observations.arms.subject.causal_profile;
}

}  // namespace

void write_coz_report(const Report& report, const ReportOptions& /*options*/, std::ostream& out) {
  const CausalProfile& profile = only_causal_profile(report);
  const std::vector<std::string> names = coz_target_names(profile);
  double runtime_ns = 0;
  out << "startup\ttime=0\n";
  for (const CausalProcess& process : profile.processes) {
    runtime_ns += static_cast<double>(process.progress_ns);
    for (const CausalExperiment& experiment : process.experiments) {
      const std::string& target = names[experiment.target];
      write_coz_window(profile, target, 0, experiment.baseline, out);
      write_coz_window(profile, target, experiment.speedup_percent, experiment.sped_up, out);
    }
  }
  out << fmt::format("runtime\ttime={:.0f}\n", runtime_ns);
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (profile.targets[i].samples > 0)
      out << fmt::format("samples\tlocation={}\tcount={}\n", names[i], profile.targets[i].samples);
  }
}

}  // namespace assay
