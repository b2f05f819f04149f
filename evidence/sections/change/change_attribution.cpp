#include "evidence/sections/change/change_attribution.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/sections/change/charging.hpp"
#include "evidence/sections/cpu/share_interval.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostRowsWithTheChange = 20;
constexpr std::size_t kMostRowsAgainstIt = 5;

// One arm's charges, and what turns their weights into nanoseconds per call.
struct ScaledArm {
  ArmCharges charges;
  double call_ns = 0;
  const Edition& edition;
  double total = charges.total();
  FunctionCharge none{.by_process = std::vector<double>(charges.process_totals.size())};

  const FunctionCharge& charge(const std::string& function) const {
    const auto found = charges.functions.find(function);
    return found == charges.functions.end() ? none : found->second;
  }
  double ns(double weight) const { return call_ns * weight / total; }
  Estimate share(const std::string& function) const {
    return share_interval(charge(function).by_process, charges.process_totals, charges.samples, edition);
  }
};

double length_of(double x, double y, double z) { return std::sqrt(x * x + y * y + z * z); }

std::optional<std::string> heaviest_key(const std::map<std::string, double>& weights) {
  const auto heaviest = std::max_element(weights.begin(), weights.end(),
                                         [](const auto& a, const auto& b) { return a.second < b.second; });
  if (heaviest == weights.end()) return std::nullopt;
  return heaviest->first;
}

std::optional<std::string> leaf_behind(const FunctionChange& row, const ScaledArm& before,
                                       const ScaledArm& after) {
  if (row.change_ns.estimate == 0) return std::nullopt;
  std::map<std::string, double> parts;
  for (const auto& [leaf, weight] : after.charge(row.symbol).by_leaf) {
    parts[leaf] += after.ns(weight) / row.change_ns.estimate;
  }
  for (const auto& [leaf, weight] : before.charge(row.symbol).by_leaf) {
    parts[leaf] -= before.ns(weight) / row.change_ns.estimate;
  }
  auto leaf = heaviest_key(parts);
  return leaf && parts[*leaf] > 0.5 ? leaf : std::nullopt;
}

ComparedFunction comparison_of(const std::string& function, const std::vector<ComparedFunction>& compared) {
  const auto found = std::find_if(compared.begin(), compared.end(),
                                  [&](const ComparedFunction& row) { return row.symbol == function; });
  return found == compared.end() ? ComparedFunction{} : *found;
}

// An inlined function is unchanged if every function that holds a copy of it is.
void mark_code(const std::set<std::string>& hosts, const std::vector<ComparedFunction>& compared,
               FunctionChange& row) {
  row.source_touched = comparison_of(row.symbol, compared).source_touched;
  bool all_known = !hosts.empty();
  bool realigned = false;
  for (const auto& host : hosts) {
    const ComparedFunction code = comparison_of(host, compared);
    if (code.same_instructions == false) row.same_instructions = false;
    all_known &= code.same_instructions.has_value();
    realigned |= code.alignment_differs.value_or(false);
  }
  if (!all_known || row.same_instructions) return;
  row.same_instructions = true;
  row.alignment_differs = realigned;
}

void add_details(const ScaledArm& before, const ScaledArm& after,
                 const std::vector<ComparedFunction>& compared, FunctionChange& row) {
  const FunctionCharge& old_charge = before.charge(row.symbol);
  const FunctionCharge& new_charge = after.charge(row.symbol);
  std::set<std::string> hosts = new_charge.hosts;
  hosts.insert(old_charge.hosts.begin(), old_charge.hosts.end());
  row.source = heaviest_key(new_charge.by_line.empty() ? old_charge.by_line : new_charge.by_line);
  row.inlined = !hosts.empty() && !hosts.contains(row.symbol);
  row.inclusive_change_ns = after.ns(new_charge.inclusive) - before.ns(old_charge.inclusive);
  row.mostly_in = leaf_behind(row, before, after);
  mark_code(hosts, compared, row);
}

std::vector<FunctionChange> all_changes(const ScaledArm& before, const ScaledArm& after,
                                        const CallTime& time) {
  std::set<std::string> functions;
  for (const ScaledArm* arm : {&before, &after}) {
    for (const auto& [function, charge] : arm->charges.functions) {
      if (charge.total() > 0) functions.insert(function);
    }
  }
  std::vector<FunctionChange> rows;
  rows.reserve(functions.size());
  for (const auto& function : functions) {
    rows.push_back({.symbol = function,
                    .baseline_ns = before.ns(before.charge(function).total()),
                    .candidate_ns = after.ns(after.charge(function).total()),
                    .change_ns = change_interval(before.share(function), after.share(function), time)});
  }
  return rows;
}

// `direction` is 1 if the whole got slower, and -1 if it got faster.
std::vector<FunctionChange> rank_changes(std::vector<FunctionChange> rows, double direction) {
  std::stable_sort(rows.begin(), rows.end(), [direction](const FunctionChange& a, const FunctionChange& b) {
    return direction * a.change_ns.estimate > direction * b.change_ns.estimate;
  });
  std::vector<FunctionChange> kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].rank = static_cast<std::int64_t>(i) + 1;
    const bool against = direction > 0 ? rows[i].change_ns.below(0) : rows[i].change_ns.above(0);
    if (i < kMostRowsWithTheChange || (against && rows.size() - i <= kMostRowsAgainstIt))
      kept.push_back(rows[i]);
  }
  return kept;
}

}  // namespace

// ratio * after - before, times the baseline's call.
Estimate change_interval(const Estimate& before, const Estimate& after, const CallTime& time) {
  const Estimate& ratio = time.ratio;
  const double change = ratio.estimate * after.estimate - before.estimate;
  Estimate result{time.baseline_ns * change};
  if (ratio.low && after.low && before.high) {
    const double error =
        length_of(ratio.estimate * (after.estimate - *after.low), *before.high - before.estimate,
                  after.estimate * (ratio.estimate - *ratio.low));
    result.low = time.baseline_ns * (change - error);
  }
  if (ratio.high && after.high && before.low) {
    const double error =
        length_of(ratio.estimate * (*after.high - after.estimate), before.estimate - *before.low,
                  after.estimate * (*ratio.high - ratio.estimate));
    result.high = time.baseline_ns * (change + error);
  }
  return result;
}

std::optional<ChangeAttribution> attribute_change(const CpuProfile& baseline, const CpuProfile& candidate,
                                                  const CallTime& time,
                                                  const std::vector<ComparedFunction>& compared,
                                                  const Edition& edition) {
  if (!is_time(candidate.sampler.event) || baseline.sampler.event != candidate.sampler.event)
    return std::nullopt;
  check_profile(baseline);
  check_profile(candidate);
  const auto opaque = functions_without_lines(baseline, candidate);
  const ScaledArm before{charge_samples(baseline, opaque), time.baseline_ns, edition};
  const ScaledArm after{charge_samples(candidate, opaque), time.baseline_ns * time.ratio.estimate, edition};
  for (const ScaledArm* arm : {&before, &after}) {
    if (arm->charges.samples == 0 || arm->total == 0) return std::nullopt;
  }

  const Estimate whole{1, 1, 1};
  ChangeAttribution attribution{.level = kShareLevel,
                                .event = candidate.sampler.event,
                                .baseline_ns = time.baseline_ns,
                                .change_ns = change_interval(whole, whole, time),
                                .baseline_samples = std::llround(before.charges.samples),
                                .candidate_samples = std::llround(after.charges.samples)};
  attribution.functions = rank_changes(all_changes(before, after, time), time.ratio.estimate >= 1 ? 1 : -1);
  for (FunctionChange& row : attribution.functions) add_details(before, after, compared, row);
  return attribution;
}

ChangeRows leading_rows(const ChangeAttribution& attribution) {
  constexpr double kLeastPartOfFirst = 0.25;
  ChangeRows rows;
  for (const FunctionChange& row : attribution.functions) {
    if (!attribution.is_shown(row)) continue;
    const double least = rows.empty() ? 0 : kLeastPartOfFirst * std::abs(rows.front()->change_ns.estimate);
    if (std::abs(row.change_ns.estimate) >= least) rows.push_back(&row);
  }
  return rows;
}

}  // namespace assay
