#include "evidence/studies/history/chain.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "evidence/gate/gate.hpp"

namespace assay {
namespace {

struct IncomingStep {
  std::size_t baseline = 0;  // the index of a state
  const Measurement* measurement = nullptr;
};

// One state of the source, with everything that was measured of it.
struct SourceState {
  std::optional<std::string> commit;
  const Measurement* newest = nullptr;  // null if it only served as a baseline
  std::vector<IncomingStep> steps;
  std::optional<std::size_t> position;  // of its point, once it has one
};

// In the order in which they first appear. Outside a repository each run is a state of its own.
std::vector<SourceState> source_states(const std::vector<const Measurement*>& measurements,
                                       const CommitLine& line) {
  std::vector<SourceState> states;
  std::unordered_map<std::string, std::size_t> indices;
  const auto index_of = [&](const std::string& key, const std::optional<std::string>& commit) {
    const auto [entry, is_new] = indices.emplace(key, states.size());
    if (is_new) states.push_back({commit});
    return entry->second;
  };
  for (const Measurement* measurement : measurements) {
    const HistoryPoint& point = measurement->point;
    const std::string key =
        point.commit ? *point.commit + point.diff_sha256.value_or("") : measurement->run_id;
    const std::size_t index = index_of(key, point.commit);
    states[index].newest = measurement;
    const auto* from = line.find(measurement->baseline_commit);
    const auto* to = line.find(point.commit);
    if (!measurement->step || (from != nullptr && to != nullptr && from->position > to->position)) continue;
    const std::size_t baseline = index_of(*measurement->baseline_commit, measurement->baseline_commit);
    states[index].steps.push_back({baseline, measurement});
  }
  return states;
}

// By git's order where there is one, with uncommitted changes after their commit.
std::vector<std::size_t> preferred_order(const std::vector<SourceState>& states, const CommitLine& line) {
  std::vector<std::pair<std::int64_t, bool>> ranks;
  for (const SourceState& state : states) {
    const auto* commit = line.find(state.commit);
    const bool is_dirty = state.newest != nullptr && state.newest->point.diff_sha256;
    ranks.emplace_back(commit != nullptr ? commit->position : std::numeric_limits<std::int64_t>::max(),
                       commit != nullptr && is_dirty);
  }
  std::vector<std::size_t> order(states.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return ranks[a] < ranks[b]; });
  return order;
}

// The preferred order, but with every baseline before its candidates, except where they form a cycle.
std::vector<std::size_t> baselines_first(const std::vector<SourceState>& states, const CommitLine& line) {
  struct Visit {
    std::size_t state = 0;
    std::size_t next_step = 0;
  };
  std::vector<std::size_t> order;
  std::vector<bool> seen(states.size());
  std::vector<Visit> pending;
  const auto visit = [&](std::size_t state) {
    if (!seen[state]) pending.push_back({state});
    seen[state] = true;
  };
  for (const std::size_t start : preferred_order(states, line)) {
    for (visit(start); !pending.empty();) {
      Visit& top = pending.back();
      if (top.next_step < states[top.state].steps.size()) {
        visit(states[top.state].steps[top.next_step++].baseline);
      } else {
        order.push_back(top.state);
        pending.pop_back();
      }
    }
  }
  return order;
}

ChainedPoint one_step_from(std::size_t baseline, const Measurement& measurement,
                           const std::vector<ChainedPoint>& earlier) {
  const ChainedPoint& from = earlier[baseline];
  const bool is_known = measurement.is_caught || measurement.is_accepted;
  ChainedPoint next{measurement.point, from.total + *measurement.step,
                    is_known ? from.uncaught : from.uncaught + *measurement.step, from.depth + 1,
                    from.accepted_steps + (measurement.is_accepted ? 1 : 0)};
  next.point.baseline = baseline;
  next.point.origin = from.point.origin.value_or(baseline);
  next.point.total = next.total.interval(kNewestEdition.gate.error_rate);
  return next;
}

// The choice does not look at which way a step went.
ChainedPoint point_of(const SourceState& state, const std::vector<SourceState>& states,
                      const std::vector<ChainedPoint>& earlier) {
  const auto rank = [](const ChainedPoint& each) {
    return std::tuple(*each.point.origin, each.point.unaffected.has_value(), each.total.uncertainty(),
                      -*each.point.baseline);
  };
  std::optional<ChainedPoint> best;
  for (const IncomingStep& step : state.steps) {
    const auto baseline = states[step.baseline].position;
    if (!baseline) continue;
    ChainedPoint candidate = one_step_from(*baseline, *step.measurement, earlier);
    if (!best || rank(candidate) < rank(*best)) best = std::move(candidate);
  }
  if (best) return std::move(*best);
  if (state.newest == nullptr) return {{state.commit}};
  ChainedPoint alone{state.newest->point};
  if (state.newest->step) alone.point.unchained = Unchained::newer_baseline;
  return alone;
}

}  // namespace

const CommitLine::Commit* CommitLine::find(const std::optional<std::string>& commit) const {
  const auto found = commit ? commits.find(*commit) : commits.end();
  return found == commits.end() ? nullptr : &found->second;
}

std::vector<ChainedPoint> chain_points(const std::vector<const Measurement*>& measurements,
                                       const CommitLine& line) {
  std::vector<SourceState> states = source_states(measurements, line);
  std::vector<ChainedPoint> points;
  for (const std::size_t index : baselines_first(states, line)) {
    ChainedPoint next = point_of(states[index], states, points);
    if (const auto* commit = line.find(next.point.commit)) next.point.title = commit->title;
    if (const auto origin = next.point.origin) {
      points[*origin].point.origin = origin;
      points[*origin].point.total = Estimate{1, 1, 1};
    }
    states[index].position = points.size();
    points.push_back(std::move(next));
  }
  return points;
}

}  // namespace assay
