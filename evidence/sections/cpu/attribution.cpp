#include "evidence/sections/cpu/attribution.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "evidence/sections/cpu/share_interval.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

constexpr std::size_t kRowsByInclusiveShare = 200;
constexpr std::size_t kRowsBySelfShare = 50;

struct Tally {
  std::int64_t hits = 0;
  std::int64_t amount = 0;  // what shares are made of: hits or weights
};

struct FunctionTally {
  std::vector<int> frames;
  Tally inclusive;
  Tally self;
};

// One function's amounts in each process.
struct AmountsByProcess {
  std::vector<double> inclusive;
  std::vector<double> self;
};

std::string symbol_of(const ProfileFrame& frame) { return frame.function + frame.parameters.value_or(""); }

class Attribution {
 public:
  explicit Attribution(const CpuProfile& profile) : profile_(profile), frame_hits_(profile.frames.size()) {
    group_frames_by_function();
    list_functions_on_stacks();
    tally();
  }

  std::vector<AttributionRow> rows(const Edition& edition) const {
    const std::vector<int> order = by_inclusive_share();
    const std::vector<AmountsByProcess> amounts = amounts_by_process(choose(order));
    const std::vector<double> wholes = process_totals();
    const double samples = effective_sample_count();
    std::vector<AttributionRow> rows;
    for (std::size_t place = 0; place < order.size(); ++place) {
      const AmountsByProcess& own = amounts[order[place]];
      if (own.inclusive.empty()) continue;
      AttributionRow row = describe_function(functions_[order[place]]);
      row.rank = static_cast<std::int64_t>(place) + 1;
      const Estimate share = in_percent(share_interval(own.inclusive, wholes, samples, edition));
      row.share_percent = share.estimate;
      row.share_low_percent = share.low.value_or(0);
      row.share_high_percent = share.high.value_or(100);
      row.self_share_percent = in_percent(share_interval(own.self, wholes, samples, edition));
      rows.push_back(std::move(row));
    }
    return rows;
  }

 private:
  static Estimate in_percent(const Estimate& share) {
    return {100 * share.estimate, 100 * share.low.value_or(0), 100 * share.high.value_or(1)};
  }

  // Samples of CPU time all stand for the same time on average. Others do not.
  const std::vector<std::int64_t>& amounts_of(const ProcessSamples& process) const {
    return profile_.sampler.event == SampledEvent::cpu_time ? process.hits : process.weights;
  }

  void group_frames_by_function() {
    std::map<std::pair<std::string, int>, int> known;
    for (const ProfileFrame& frame : profile_.frames) {
      const auto [entry, is_new] =
          known.try_emplace({symbol_of(frame), frame.module.value_or(-1)}, functions_.size());
      if (is_new) functions_.emplace_back();
      functions_[entry->second].frames.push_back(static_cast<int>(function_of_frame_.size()));
      function_of_frame_.push_back(entry->second);
    }
  }

  // Keeps only the innermost frame of each function, so that recursion counts once.
  void list_functions_on_stacks() {
    std::vector<const ProfileStack*> last_seen_in(functions_.size());
    for (const ProfileStack& stack : profile_.stacks) {
      std::vector<int>& distinct = distinct_frames_.emplace_back();
      for (const int frame : stack.frames) {
        if (std::exchange(last_seen_in[function_of_frame_[frame]], &stack) != &stack)
          distinct.push_back(frame);
      }
    }
  }

  void tally() {
    const bool by_hits = profile_.sampler.event == SampledEvent::cpu_time;
    for (const StackTotal& total : stack_totals(profile_)) {
      const auto add = [&](Tally& to) {
        to.hits += total.hits;
        to.amount += by_hits ? total.hits : total.weight;
      };
      const std::vector<int>& frames = distinct_frames_[total.stack];
      add(functions_[function_of_frame_[frames.front()]].self);
      for (const int frame : frames) {
        add(functions_[function_of_frame_[frame]].inclusive);
        frame_hits_[frame] += total.hits;
      }
    }
  }

  std::vector<int> by_inclusive_share() const {
    std::vector<int> order(functions_.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [this](int function) { return functions_[function].inclusive.hits == 0; });
    std::stable_sort(order.begin(), order.end(), [this](int a, int b) {
      return std::pair(functions_[a].inclusive.amount, functions_[a].self.amount) >
             std::pair(functions_[b].inclusive.amount, functions_[b].self.amount);
    });
    return order;
  }

  std::vector<int> choose(std::vector<int> order) const {
    std::vector<int> chosen(order.begin(), order.begin() + std::min(order.size(), kRowsByInclusiveShare));
    std::erase_if(order, [this](int function) { return functions_[function].self.hits == 0; });
    std::stable_sort(order.begin(), order.end(),
                     [this](int a, int b) { return functions_[a].self.amount > functions_[b].self.amount; });
    chosen.insert(chosen.end(), order.begin(), order.begin() + std::min(order.size(), kRowsBySelfShare));
    return chosen;
  }

  // By function; empty for those that were not chosen.
  std::vector<AmountsByProcess> amounts_by_process(const std::vector<int>& chosen) const {
    const std::vector<double> zeros(profile_.processes.size());
    std::vector<AmountsByProcess> amounts(functions_.size());
    for (const int function : chosen) amounts[function] = {zeros, zeros};
    for (std::size_t index = 0; index < profile_.processes.size(); ++index) {
      const ProcessSamples& process = profile_.processes[index];
      for (std::size_t i = 0; i < process.stacks.size(); ++i) {
        const std::vector<int>& frames = distinct_frames_[process.stacks[i]];
        for (const int frame : frames) {
          AmountsByProcess& own = amounts[function_of_frame_[frame]];
          if (own.inclusive.empty()) continue;
          own.inclusive[index] += amounts_of(process)[i];
          if (frame == frames.front()) own.self[index] += amounts_of(process)[i];
        }
      }
    }
    return amounts;
  }

  std::vector<double> process_totals() const {
    std::vector<double> totals;
    for (const ProcessSamples& process : profile_.processes) {
      totals.push_back(std::accumulate(amounts_of(process).begin(), amounts_of(process).end(), 0.0));
    }
    return totals;
  }

  // Kish's formula: samples of unequal weight say less than as many equal ones.
  double effective_sample_count() const {
    double sum = 0;
    double squares = 0;
    for (const ProcessSamples& process : profile_.processes) {
      for (std::size_t i = 0; i < process.stacks.size(); ++i) {
        if (process.hits[i] == 0) continue;
        const auto amount = static_cast<double>(amounts_of(process)[i]);
        sum += amount;
        squares += amount * amount / static_cast<double>(process.hits[i]);
      }
    }
    return squares > 0 ? sum * sum / squares : 0;
  }

  AttributionRow describe_function(const FunctionTally& function) const {
    const auto by_hits = [this](int a, int b) {
      return std::pair(profile_.frames[a].line.has_value(), frame_hits_[a]) <
             std::pair(profile_.frames[b].line.has_value(), frame_hits_[b]);
    };
    const ProfileFrame& frame =
        profile_.frames[*std::max_element(function.frames.begin(), function.frames.end(), by_hits)];
    AttributionRow row{.symbol = symbol_of(frame), .source = source_of(frame)};
    if (frame.module) {
      const std::string& path = profile_.modules[*frame.module].path;
      row.module = path.substr(path.rfind('/') + 1);
    }
    row.inlined = std::all_of(function.frames.begin(), function.frames.end(),
                              [this](int index) { return profile_.frames[index].inlined; });
    row.inclusive_hits = function.inclusive.hits;
    row.self_hits = function.self.hits;
    return row;
  }

  const CpuProfile& profile_;
  std::vector<FunctionTally> functions_;
  std::vector<int> function_of_frame_;
  std::vector<std::int64_t> frame_hits_;
  std::vector<std::vector<int>> distinct_frames_;  // by stack, innermost first
};

}  // namespace

std::vector<AttributionRow> attribute(const CpuProfile& profile, const Edition& edition) {
  check_profile(profile);
  return Attribution(profile).rows(edition);
}

std::vector<AttributionRow> hottest(std::vector<AttributionRow> rows, std::size_t count) {
  std::erase_if(rows, [](const AttributionRow& row) { return row.self_hits == 0; });
  std::stable_sort(rows.begin(), rows.end(), [](const AttributionRow& a, const AttributionRow& b) {
    return a.self_share_percent.estimate > b.self_share_percent.estimate;
  });
  rows.resize(std::min(rows.size(), count));
  return rows;
}

}  // namespace assay
