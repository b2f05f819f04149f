#pragma once

#include <cstdint>

#include "evidence/base/json/fields.hpp"
#include "evidence/observation/acceptance.hpp"
#include "evidence/observation/budget.hpp"
#include "evidence/observation/causal_request.hpp"
#include "evidence/observation/heap_request.hpp"
#include "evidence/observation/layouts.hpp"

namespace assay {

// `unpaired` only describes imported results; it cannot be asked for.
enum class Pairing { alternate, duet, lockstep, unpaired, relay };
constexpr auto names_of(Pairing) { return enum_names("alternate", "duet", "lockstep", "unpaired", "relay"); }

enum class ProfileKind { none, cpu, heap, causal };
constexpr auto names_of(ProfileKind) { return enum_names("none", "cpu", "heap", "causal"); }

// What the user asked of the sampler.
struct SamplerRequest {
  std::optional<double> rate_hz;
  std::optional<std::string> event;
  std::optional<std::string> engine;

  void describe(auto& field) {
    field("rate_hz", rate_hz, "Samples per second; absent lets Assay choose.");
    field("event", event, symbol_text("What the sampler counts; absent means CPU time."));
    field("engine", engine, symbol_text("The sampling engine; absent takes the best that works."));
  }
};

// How a case is measured and judged. It is parsed once, from options or from observations.json, and is
// constant while the case is measured.
struct Plan {
  Metric metric;
  double max_slowdown = 0.02;
  std::optional<double> min_speedup;
  std::optional<double> precision;
  std::vector<Budget> budgets;
  bool require_same_output = false;
  std::optional<Pairing> pairing;
  bool concurrent = false;
  bool exclusive = false;
  std::optional<double> time_s;
  std::optional<std::int64_t> pairs;
  std::optional<std::int64_t> calls;
  std::int64_t warmups = 1;
  double timeout_s = 300;
  std::int64_t seed = 0;
  std::optional<ProfileKind> profile;
  SamplerRequest sampler;
  HeapRequest heap;
  std::optional<CausalRequest> causal;
  std::optional<LayoutMode> layouts;
  std::optional<Acceptance> acceptance;
  std::optional<double> explain_time_s;

  bool inserts_delays() const { return profile == ProfileKind::causal && (!causal || causal->delays); }

  // The tolerance for this change.
  double tolerance() const { return acceptance && acceptance->limit ? *acceptance->limit : max_slowdown; }
  // How much worse the candidate may be, as a fraction. It is negative where a gain is claimed.
  double allowed_worsening() const { return min_speedup ? -*min_speedup : tolerance(); }

  // The plan's metric, then that of each budget.
  std::vector<Metric> metrics() const;
  // Those of them that are read from the timeline.
  std::vector<SeriesMetric> series_metrics() const;
  bool gates_on(MetricKind kind) const;

  // The metric and the budgets as the user writes them, which is also how they are stored.
  struct Gates {
    std::string metric{kWallTime};
    std::optional<bool> higher_is_better;
    std::vector<std::string> budgets;

    bool operator==(const Gates&) const = default;
  };
  Gates written_gates() const;
  // Throws Error if one is malformed.
  void parse_gates(const Gates& gates);

  void describe(auto& field) {
    Gates gates = written_gates();
    field("metric", gates.metric, TypedText{TextKind::metric, "What the arms are compared by."});
    field("higher_is_better", gates.higher_is_better, "The metric's direction, if the user gave it.");
    field("max_slowdown", max_slowdown, "The gate's tolerance, as a fraction: 0.02 is 2%.");
    field("min_speedup", min_speedup,
          "The claimed gain, as the fraction of the baseline's time that is to be saved. It replaces the "
          "tolerance.");
    field("precision", precision, "How near to the estimate each bound is to come, as a fraction of it.");
    field("budgets", gates.budgets, TypedText{TextKind::budget, "Absolute limits, as written: median<5ms."});
    field("require_same_output", require_same_output,
          "Whether differing output between arms fails the case.");
    field("pairing", pairing, "The pairing that the user asked for; absent means auto.");
    field("concurrent", concurrent, "Whether two copies of the command may run at once.");
    field("exclusive", exclusive,
          "Whether two copies of a benchmark or callable must never be alive at once.");
    field("time_s", time_s, "The measuring time that the user set, in seconds.");
    field("pairs", pairs, "The exact number of pairs that the user set.");
    field("calls", calls, "The timed calls per process that the user set.");
    field("warmups", warmups, "Pairs that run first and are left out of every figure.");
    field("timeout_s", timeout_s, "The limit for one process, in seconds.");
    field("seed", seed, "The seed of the schedule; below 2^53.");
    field("profile", profile, "The kind of profile asked for; absent takes the command's default.");
    field("sampler", sampler, "What was asked of the sampler.");
    field("heap", heap, "What was asked of the heap profiler.");
    field("causal", causal, "What was asked of the causal profiler.");
    field("layouts", layouts,
          "The layouts that the user asked for; absent means matched wherever Assay links both arms.");
    field("acceptance", acceptance, "What raises the tolerance above `max_slowdown`, for this change only.");
    field("explain_time_s", explain_time_s,
          "The time that the user set for explaining a change, in seconds.");
    if (gates != written_gates()) parse_gates(gates);  // they were read
  }
};

}  // namespace assay
