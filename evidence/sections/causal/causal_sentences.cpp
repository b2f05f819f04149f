#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/sections/causal/causal_text.hpp"

namespace assay {
namespace {

constexpr std::size_t kLongestSymbol = 100;
constexpr std::size_t kNamedDecoys = 3;
constexpr double kNotableWaitPercent = 10;

std::string without_folders(const std::string& source) { return source.substr(source.rfind('/') + 1); }

const CurvePoint& point_nearest_half(const Curve& curve) {
  return *std::min_element(curve.begin(), curve.end(), [](const auto& a, const auto& b) {
    return std::abs(a.speedup_percent - 50) < std::abs(b.speedup_percent - 50);
  });
}

std::string saving_text(const CurvePoint& point) {
  const std::string interval =
      point.low && point.high ? fmt::format("{:.1f}% to {:.1f}%", *point.low, *point.high) : "no interval";
  return fmt::format("{:.1f}% ({})", point.time_saved_percent, interval);
}

void conclude_best_target(const CausalSummary& summary, std::vector<std::string>& sentences) {
  const auto best = std::find_if(summary.targets.begin(), summary.targets.end(), [](const auto& target) {
    return target.mean_time_saved_percent && target.mean_time_saved_percent->above(0);
  });
  if (best == summary.targets.end()) {
    sentences.push_back(fmt::format("In {}, no target is shown to be worth optimising.",
                                    counted(summary.experiments, "experiment")));
    return;
  }
  const CurvePoint& point = point_nearest_half(best->curve);
  sentences.push_back(fmt::format(
      "Taking {:g}% off {} is predicted to save {} of the time per visit of \"{}\".", point.speedup_percent,
      target_label(*best), saving_text(point), summary.progress.front().name));
  for (const OtherCurve& other : best->other_curves) {
    if (other.measure != CurveMeasure::latency) continue;
    const CurvePoint& latency = point_nearest_half(other.curve);
    if (latency.speedup_percent != point.speedup_percent) continue;
    sentences.push_back(
        fmt::format("It would save {} of the latency of \"{}\".", saving_text(latency), other.name));
  }
}

void conclude_decoys(const CausalSummary& summary, std::vector<std::string>& sentences) {
  std::vector<std::string> decoys;
  for (const CausalTarget& target : summary.targets) {
    if (!target.decoy || decoys.size() == kNamedDecoys) continue;
    decoys.push_back(fmt::format("{} ({:.0f}% of the samples)", target_label(target), target.share_percent));
  }
  if (!decoys.empty()) sentences.push_back("Hot, but not worth optimising: " + join(decoys, "; ") + ".");
}

// A thread that only awaits the end of the others is not held up.
void conclude_waits(const CausalSummary& summary, std::vector<std::string>& sentences) {
  for (const WaitSummary& wait : summary.waits) {
    if (!wait.held_up_by || wait.kind == WaitKind::join || wait.share_percent < kNotableWaitPercent) continue;
    sentences.push_back(fmt::format("Waits ({}) in {} add up to {:.0f}% of the elapsed time, held up by {}.",
                                    name_of(wait.kind), abbreviate(wait.place.symbol, kLongestSymbol),
                                    wait.share_percent, abbreviate(wait.held_up_by->symbol, kLongestSymbol)));
    return;
  }
}

}  // namespace

std::string target_label(const CausalTarget& target) {
  std::string symbol = abbreviate(target.symbol, kLongestSymbol);
  const std::string line = without_folders(target.source.value_or(""));
  if (target.kind == TargetKind::function) return symbol;
  if (target.kind == TargetKind::line) return fmt::format("line {} in {}", line, symbol);
  const std::string place = line.empty() ? "" : " at " + line;
  if (target.wait == WaitKind::marked) return fmt::format("the wait \"{}\"{}", symbol, place);
  return fmt::format("the {}{} in {}", target.wait == WaitKind::sleep ? "sleep" : "I/O", place, symbol);
}

std::vector<std::string> causal_sentences(const CausalSummary& summary) {
  std::vector<std::string> sentences;
  if (summary.experiments == 0) {
    sentences.emplace_back("No causal experiment ran, so nothing is predicted.");
  } else {
    conclude_best_target(summary, sentences);
    conclude_decoys(summary, sentences);
  }
  conclude_waits(summary, sentences);
  return sentences;
}

}  // namespace assay
