#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/causal_tables.hpp"
#include "evidence/report/html/html_sections.hpp"

namespace assay {
namespace {

constexpr std::size_t kMostPlottedTargets = 60;
constexpr std::size_t kWidestCaption = 42;

// Amdahl's formula is about throughput alone, so only such points have its figure.
json::Value plotted_point(const CurvePoint& point) {
  json::Object members{{"speedup", plotted(point.speedup_percent)},
                       {"saved", plotted(point.time_saved_percent)},
                       {"fitted", plotted(point.fitted_percent)},
                       {"experiments", point.experiments}};
  if (point.low && point.high)
    members.emplace_back("interval", json::Array{plotted(*point.low), plotted(*point.high)});
  if (point.amdahl_percent) members.emplace_back("amdahl", plotted(*point.amdahl_percent));
  return members;
}

json::Value plotted_curve(const CausalTarget& target, const json::Value& name, const Curve& curve,
                          bool is_decoy) {
  json::Array points;
  for (const CurvePoint& point : curve) points.push_back(plotted_point(point));
  const char* whole = target.kind == TargetKind::wait ? "the elapsed time" : "the samples";
  return json::Object{{"name", name},
                      {"source", short_source(target.source)},
                      {"share", fmt::format("{:.0f}% of {}", target.share_percent, whole)},
                      {"decoy", is_decoy},
                      {"points", std::move(points)}};
}

// The curves of each measure, in the order that the measures first come.
class CurvesByMeasure {
 public:
  void add(const std::string& measure, json::Value curve) {
    auto found = std::find_if(measures_.begin(), measures_.end(),
                              [&](const auto& each) { return each.first == measure; });
    if (found == measures_.end()) found = measures_.insert(found, {measure, {}});
    if (found->second.size() < kMostPlottedTargets) found->second.push_back(std::move(curve));
  }

  json::Array take() {
    json::Array all;
    for (auto& [name, curves] : measures_)
      all.emplace_back(json::Object{{"name", name}, {"curves", std::move(curves)}});
    return all;
  }

 private:
  std::vector<std::pair<std::string, json::Array>> measures_;
};

}  // namespace

void add_causal_curves(CasePage& page) {
  const auto& causal = page.evidence.record.causal;
  if (!causal || causal->progress.empty()) return;
  const std::string throughput = causal_measure_name(CurveMeasure::throughput, causal->progress.front().name);
  CurvesByMeasure curves;
  std::vector<std::string> names;
  names.reserve(causal->targets.size());
  for (const CausalTarget& target : causal->targets) names.push_back(causal_target_name(target));
  const std::vector<std::string> shown = short_names(names, kWidestCaption);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const CausalTarget& target = causal->targets[i];
    if (target.curve.empty()) continue;
    const json::Value name = page.names.name(shown[i], names[i]);
    curves.add(throughput, plotted_curve(target, name, target.curve, target.decoy));
    for (const OtherCurve& other : target.other_curves) {
      if (!other.curve.empty())
        curves.add(causal_measure_name(other.measure, other.name),
                   plotted_curve(target, name, other.curve, false));
    }
  }
  json::Array measures = curves.take();
  if (measures.empty()) return;
  page.add("causal", "What a speed-up would save",
           fmt::format(
               "Across: how much faster the target is made. Up: the time that the program then saves, with "
               "{:g}% intervals.",
               causal->confidence * 100),
           {{"measures", std::move(measures)}});
}

}  // namespace assay
