#include "evidence/sections/change/change_attribution.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/sections/change/change_line.hpp"
#include "evidence/sections/change/followed_change.hpp"
#include "evidence/sections/cpu/share_interval.hpp"

namespace assay {
namespace {

double length_of(double x, double y, double z) { return std::sqrt(x * x + y * y + z * z); }

std::optional<std::string> heaviest_key(const std::map<std::string, double>& weights) {
  const auto heaviest = std::max_element(weights.begin(), weights.end(),
                                         [](const auto& a, const auto& b) { return a.second < b.second; });
  if (heaviest == weights.end()) return std::nullopt;
  return heaviest->first;
}

std::optional<std::string> leaf_behind(const FunctionChange& row, const ArmCharges& before,
                                       const ArmCharges& after) {
  if (row.change_ns.estimate == 0) return std::nullopt;
  std::map<std::string, double> parts;
  for (const auto& [leaf, weight] : after.of(row.symbol).by_leaf) {
    parts[leaf] += after.ns(weight) / row.change_ns.estimate;
  }
  for (const auto& [leaf, weight] : before.of(row.symbol).by_leaf) {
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

void add_details(const ArmCharges& before, const ArmCharges& after,
                 const std::vector<ComparedFunction>& compared, FunctionChange& row) {
  const FunctionCharge& old_charge = before.of(row.symbol);
  const FunctionCharge& new_charge = after.of(row.symbol);
  std::set<std::string> hosts = new_charge.hosts;
  hosts.insert(old_charge.hosts.begin(), old_charge.hosts.end());
  row.source = heaviest_key(new_charge.by_line.empty() ? old_charge.by_line : new_charge.by_line);
  row.inlined = !hosts.empty() && !hosts.contains(row.symbol);
  row.inclusive_change_ns = after.ns(new_charge.inclusive) - before.ns(old_charge.inclusive);
  row.mostly_in = leaf_behind(row, before, after);
  mark_code(hosts, compared, row);
}

void add_following(const FollowedChange& change, FunctionChange& row) {
  row.stands_out = change.moves.at(row.symbol).stands_out;
  if (const auto former = change.renames.former.find(row.symbol); former != change.renames.former.end())
    row.former_symbol = former->second;
  if (const auto moved = change.moved_work.find(row.symbol); moved != change.moved_work.end()) {
    if (!moved->second.reference.empty()) row.absorbed = moved->second.reference;
    if (!moved->second.subject.empty()) row.split_off = moved->second.subject;
  }
  const auto& old_hosts = change.charges.reference.of(row.symbol).hosts;
  const auto& new_hosts = change.charges.subject.of(row.symbol).hosts;
  if (!old_hosts.empty() && !new_hosts.empty() &&
      old_hosts.contains(row.symbol) != new_hosts.contains(row.symbol))
    row.was_inlined = !old_hosts.contains(row.symbol);
}

// `direction` is 1 if the whole got slower, and -1 if it got faster.
std::vector<FunctionChange> rank_changes(const FunctionMoves& moves, double direction,
                                         const Edition& edition) {
  constexpr std::size_t kMostWithTheChange = 20;
  const std::size_t most_against_it = edition.former.changes_go_by_name ? 5 : 10;
  std::vector<FunctionChange> rows;
  rows.reserve(moves.size());
  for (const auto& [function, move] : moves) {
    rows.push_back({.symbol = function,
                    .baseline_ns = move.time_ns.reference,
                    .candidate_ns = move.time_ns.subject,
                    .change_ns = move.change_ns});
  }
  std::stable_sort(rows.begin(), rows.end(), [direction](const FunctionChange& a, const FunctionChange& b) {
    return direction * a.change_ns.estimate > direction * b.change_ns.estimate;
  });
  const auto goes_against = [&](const Estimate& change) {
    if (!edition.former.changes_go_by_name) return direction * change.estimate < 0;
    return direction > 0 ? change.below(0) : change.above(0);
  };
  std::vector<FunctionChange> kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i].rank = static_cast<std::int64_t>(i) + 1;
    if (i < kMostWithTheChange || (goes_against(rows[i].change_ns) && rows.size() - i <= most_against_it))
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
  const auto change = follow_change(baseline, candidate, time, compared, edition);
  if (!change) return std::nullopt;
  const auto& [before, after] = change->charges;
  const Estimate whole{1, 1, 1};
  ChangeAttribution attribution{.level = kShareLevel,
                                .event = candidate.sampler.event,
                                .baseline_ns = time.baseline_ns,
                                .change_ns = change_interval(whole, whole, time),
                                .baseline_samples = std::llround(before.samples),
                                .candidate_samples = std::llround(after.samples)};
  attribution.functions = rank_changes(change->moves, time.ratio.estimate >= 1 ? 1 : -1, edition);
  for (FunctionChange& row : attribution.functions) add_details(before, after, compared, row);
  if (edition.former.changes_go_by_name) return attribution;

  attribution.method = "shares-times-paired-ratio/2";
  for (FunctionChange& row : attribution.functions) add_following(*change, row);
  attribution.accounted_for = account_for_change(change->moves, time);
  if (const ChangeRows rows = leading_rows(attribution); !rows.empty())
    attribution.look_at = line_behind(rows.front()->symbol, *change, compared);
  return attribution;
}

ChangeRows leading_rows(const ChangeAttribution& attribution) {
  constexpr double kLeastPartOfFirst = 0.25;
  ChangeRows rows;
  for (const FunctionChange& row : attribution.functions) {
    const bool goes_with_whole = (row.change_ns.estimate >= 0) == (attribution.change_ns.estimate >= 0);
    if (!(row.stands_out.has_value() ? *row.stands_out && goes_with_whole : attribution.is_shown(row)))
      continue;
    const double least = rows.empty() ? 0 : kLeastPartOfFirst * std::abs(rows.front()->change_ns.estimate);
    if (std::abs(row.change_ns.estimate) >= least) rows.push_back(&row);
  }
  return rows;
}

}  // namespace assay
