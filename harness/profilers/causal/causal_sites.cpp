#include "harness/profilers/causal/causal_sites.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

constexpr double kSignificantDeviations = 3;
// If successive samples of a segment agree this well, the target comes in stretches longer than their period.
constexpr double kStretchCorrelation = 0.5;
constexpr double kFewestStretchSamples = 10;
// Fewer samples than this part of those expected mean that the segments hold a wait that no hook sees.
constexpr double kLeastSeenPart = 0.8;

struct TargetTally {
  double hits = 0;
  std::array<double, 3> pairs{};  // successive samples, by how many of the two hit
};

struct SiteTally {
  double samples = 0;
  double taken = 0;
  double expected = 0;
  std::array<TargetTally, probe::kMostTargets> targets{};

  void add(const SiteSamples& site, const std::vector<std::uint32_t>& bits) {
    taken += static_cast<double>(site.taken);
    expected += site.expected;
    for (const auto& [stack, count] : site.by_stack) {
      samples += static_cast<double>(count);
      for (std::size_t i = 0; i < targets.size(); ++i) targets[i].hits += (bits[stack] >> i & 1) * count;
    }
    for (const auto& [stacks, count] : site.successive) {
      for (std::size_t i = 0; i < targets.size(); ++i)
        targets[i].pairs[(bits[stacks.first] >> i & 1) + (bits[stacks.second] >> i & 1)] += count;
    }
  }

  double part(std::size_t target) const { return samples > 0 ? targets[target].hits / samples : 0; }
  double variance(std::size_t target) const { return part(target) * (1 - part(target)); }

  bool comes_in_stretches(std::size_t target) const {
    const double in = part(target);
    const auto& pairs = targets[target].pairs;
    const double agreement = pairs[0] * in * in - pairs[1] * in * (1 - in) + pairs[2] * (1 - in) * (1 - in);
    return samples >= kFewestStretchSamples && agreement > kStretchCorrelation * samples * variance(target);
  }

  double seen_part() const {
    const bool lacks_samples = taken < kLeastSeenPart * expected - 2 * std::sqrt(expected);
    return lacks_samples ? taken / expected : 1;
  }

  bool differs_from(const SiteTally& whole) const {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const double surprise = std::abs(targets[i].hits - samples * whole.part(i));
      if (surprise > kSignificantDeviations * std::sqrt(samples * whole.variance(i)) + 0.5) return true;
    }
    return false;
  }
};

// One tally for all roles, and one for each if they do different work.
std::map<std::uint32_t, SiteTally> tallies_of(const std::map<std::uint32_t, SiteSamples>& roles,
                                              const std::vector<std::uint32_t>& bits) {
  SiteTally whole;
  std::map<std::uint32_t, SiteTally> tallies;
  for (const auto& [role, samples] : roles) {
    whole.add(samples, bits);
    if (!samples.by_stack.empty()) tallies[role].add(samples, bits);
  }
  if (std::none_of(tallies.begin(), tallies.end(),
                   [&](const auto& each) { return each.second.differs_from(whole); }))
    tallies.clear();
  tallies[probe::kAnyRole] = whole;
  return tallies;
}

probe::PlannedSite planned_site(SiteKey key, std::uint32_t role, const SiteTally& tally,
                                const std::vector<ChosenTarget>& targets) {
  probe::PlannedSite site{key, role};
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const double part = targets[i].wait_sites.contains(key) ? 1 : tally.part(i) * tally.seen_part();
    site.parts[i] = static_cast<std::uint16_t>(std::lround(part * probe::kWhole));
    // Where no sample has fallen yet, those to come are all that there is to go by.
    if (tally.samples == 0 || tally.comes_in_stretches(i)) site.in_stretches |= 1U << i;
  }
  return site;
}

}  // namespace

SiteTables make_site_tables(const CausalTraces& traces, const CausalNames& names,
                            const std::vector<ChosenTarget>& targets) {
  const std::vector<std::uint32_t> bits = target_bits(names, targets);
  auto sites = traces.sites;
  for (const ChosenTarget& target : targets) {
    for (const SiteKey key : target.wait_sites) sites.try_emplace(key);
  }
  SiteTables tables;
  std::vector<double> variances(targets.size());
  for (const auto& [key, roles] : sites) {
    const auto tallies = tallies_of(roles, bits);
    for (const auto& [role, tally] : tallies) {
      tables.sites.push_back(planned_site(key, role, tally, targets));
      if (role == probe::kAnyRole && tallies.size() > 1) continue;
      for (std::size_t i = 0; i < targets.size(); ++i) variances[i] += tally.samples * tally.variance(i);
    }
  }
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const auto hits = static_cast<double>(std::max<std::int64_t>(targets[i].facts.samples, 1));
    tables.time_errors.push_back(std::sqrt(variances[i]) / hits);
  }
  for (const auto& [frame, stack] : traces.sampled_addresses)
    tables.addresses.push_back({frame, bits[stack]});
  return tables;
}

}  // namespace assay
