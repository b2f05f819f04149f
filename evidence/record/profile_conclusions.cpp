#include "evidence/record/profile_conclusions.hpp"

#include "evidence/observation/heap_metric.hpp"
#include "evidence/record/readings.hpp"

namespace assay {
namespace {

// Sentences by their ids in the catalogue.
using ProfileSentences = std::vector<std::pair<std::string_view, Figures>>;

void conclude_change(const ChangeAttribution& attribution, ProfileSentences& sentences) {
  Figures figures{{"is_cpu_time", attribution.event == SampledEvent::cpu_time}};
  if (const auto rows = leading_rows(attribution); !rows.empty()) {
    figures.add({"function", rows.front()->symbol})
        .add({"edited", rows.front()->source_touched})
        .add({"change", reading_of(rows.front()->change_ns, "ns").add({"signed", true})});
  }
  sentences.emplace_back("where", figures);
}

// One allocating function often serves many stacks, which its nearest callers tell apart.
std::vector<std::string> nearest_callers(const GrownStack& grown) {
  constexpr std::size_t kMostCallers = 3;
  std::vector<std::string> callers;
  auto frame = std::find(grown.stack.begin(), grown.stack.end(), grown.symbol);
  while (callers.size() < kMostCallers && frame != grown.stack.end() && *frame != "main") {
    if (++frame != grown.stack.end()) callers.push_back(*frame);
  }
  return callers;
}

Figures figures_of_growth(const HeapGrowth& growth, const GrownStack& stack) {
  const auto metric = heap_metric_named(growth.metric);
  return {{"function", stack.symbol},
          {"source", stack.source},
          {"callers", nearest_callers(stack)},
          {"baseline", stack.baseline},
          {"value", stack.value},
          {"unit", !metric || metric->quantity == HeapQuantity::count ? "count" : "bytes"}};
}

void conclude_heap(const HeapSummary& heap, ProfileSentences& sentences) {
  const HeapViewSummary& allocated = heap.views.at("alloc");
  sentences.emplace_back("heap", Figures{{"is_estimate", heap.is_estimate},
                                         {"per", allocated.per},
                                         {"blocks", allocated.count},
                                         {"is_one", allocated.count == 1},
                                         {"bytes", allocated.actual_bytes},
                                         {"added_bytes", heap.views.at("added").actual_bytes},
                                         {"peak_bytes", heap.views.at("peak").actual_bytes}});
  for (const auto& [sentence, growth] :
       {std::pair("heap_grew", &heap.grew), {"heap_over_budget", &heap.over_budget}}) {
    if (!*growth || (*growth)->stacks.empty()) continue;
    sentences.emplace_back(sentence,
                           Figures{{"metric", (*growth)->metric},
                                   {"stack", figures_of_growth(**growth, (*growth)->stacks.front())}});
  }
}

Figures figures_of_target(const CausalTarget& target) {
  Figures figures{{"kind", target.kind},
                  {"symbol", target.symbol},
                  {"wait", target.wait},
                  {"share_percent", target.share_percent}};
  const std::string source = target.source.value_or("");
  if (const std::string line = source.substr(source.rfind('/') + 1); !line.empty())
    figures.add({"line", line});
  return figures;
}

const CurvePoint& point_nearest_half(const Curve& curve) {
  return *std::min_element(curve.begin(), curve.end(), [](const auto& a, const auto& b) {
    return std::abs(a.speedup_percent - 50) < std::abs(b.speedup_percent - 50);
  });
}

Figures saving_at(const CurvePoint& point) {
  return reading_of({point.time_saved_percent, point.low, point.high}, "percent");
}

void conclude_best_target(const CausalSummary& causal, ProfileSentences& sentences) {
  const auto best = std::find_if(causal.targets.begin(), causal.targets.end(), [](const auto& target) {
    return target.mean_time_saved_percent && target.mean_time_saved_percent->above(0) &&
           !target.curve.empty();
  });
  if (best == causal.targets.end() || causal.progress.empty()) {
    sentences.emplace_back("no_causal_gain", Figures{{"experiments", causal.experiments}});
    return;
  }
  const CurvePoint& point = point_nearest_half(best->curve);
  sentences.emplace_back("causal_gain", Figures{{"speedup_percent", point.speedup_percent},
                                                {"target", figures_of_target(*best)},
                                                {"saving", saving_at(point)},
                                                {"progress", causal.progress.front().name}});
  for (const OtherCurve& other : best->other_curves) {
    if (other.measure != CurveMeasure::latency || other.curve.empty()) continue;
    const CurvePoint& latency = point_nearest_half(other.curve);
    if (latency.speedup_percent != point.speedup_percent) continue;
    sentences.emplace_back("causal_latency", Figures{{"saving", saving_at(latency)}, {"span", other.name}});
  }
}

void conclude_decoys(const CausalSummary& causal, ProfileSentences& sentences) {
  constexpr std::size_t kNamedDecoys = 3;
  std::vector<Figures> decoys;
  for (const CausalTarget& target : causal.targets) {
    if (target.decoy && decoys.size() < kNamedDecoys) decoys.push_back(figures_of_target(target));
  }
  if (!decoys.empty()) sentences.emplace_back("causal_decoys", Figures{{"targets", decoys}});
}

// A thread that only awaits the end of the others is not held up.
void conclude_waits(const CausalSummary& causal, ProfileSentences& sentences) {
  constexpr double kNotableWaitPercent = 10;
  for (const WaitSummary& wait : causal.waits) {
    if (!wait.held_up_by || wait.kind == WaitKind::join || wait.share_percent < kNotableWaitPercent) continue;
    sentences.emplace_back("causal_waits", Figures{{"kind", wait.kind},
                                                   {"place", wait.place.symbol},
                                                   {"share_percent", wait.share_percent},
                                                   {"holder", wait.held_up_by->symbol}});
    return;
  }
}

void conclude_causal(const CausalSummary& causal, ProfileSentences& sentences) {
  if (causal.experiments == 0) {
    sentences.emplace_back("no_causal_experiment", Figures{});
  } else {
    conclude_best_target(causal, sentences);
    conclude_decoys(causal, sentences);
  }
  conclude_waits(causal, sentences);
}

}  // namespace

std::vector<std::string> conclude_profiles(const Record& record, const Wording& wording) {
  ProfileSentences sentences;
  if (record.change_attribution) conclude_change(*record.change_attribution, sentences);
  if (record.sampled_cpu_attribution) {
    for (const AttributionRow& row : hottest(*record.sampled_cpu_attribution, 1)) {
      sentences.emplace_back("hottest", Figures{{"function", row.symbol},
                                                {"share", reading_of(row.self_share_percent, "percent")}});
    }
  }
  if (record.heap) conclude_heap(*record.heap, sentences);
  if (record.causal) conclude_causal(*record.causal, sentences);

  std::vector<std::string> worded;
  worded.reserve(sentences.size());
  for (const auto& [id, figures] : sentences) worded.push_back(wording.say(id, figures));
  return worded;
}

std::string describe_growth(const HeapGrowth& growth, const GrownStack& stack, const Wording& wording) {
  return wording.say("heap_stack", figures_of_growth(growth, stack));
}

}  // namespace assay
