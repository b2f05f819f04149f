#include "evidence/record/conclusion.hpp"

#include "evidence/base/text.hpp"
#include "evidence/gate/precision.hpp"
#include "evidence/record/profile_conclusions.hpp"
#include "evidence/record/readings.hpp"

namespace assay {
namespace {

Figures figures_of_timeline(const TimelineSummary& timeline) {
  Figures figures{{"events", timeline.events}, {"zones", timeline.zones}, {"marks", timeline.marks}};
  if (timeline.processes > 1) figures.add({"repetitions", timeline.processes});
  if (timeline.peak_rss_kb) figures.add({"peak_bytes", *timeline.peak_rss_kb * 1024.0});
  if (const auto change_kb = timeline.rss_change_kb)
    figures.add({"change_bytes", *change_kb * 1024.0}).add({"grew", *change_kb > 0});
  return figures;
}

Figures figures_of_comparison(const Experiment& comparison) {
  Figures figures{{"verdict", comparison.assessment},
                  {"tolerance_percent", comparison.max_slowdown.value_or(0) * 100},
                  {"is_time", comparison.unit == Unit::nanoseconds},
                  {"metric", comparison.metric},
                  {"pairs", comparison.pairs},
                  {"pairing", comparison.pairing}};
  if (comparison.ratio) figures.add({"change", reading_of(comparison)});
  if (comparison.min_speedup) figures.add({"claim", figures_of_claim(comparison)});
  return figures;
}

class Conclusion {
 public:
  explicit Conclusion(const Wording& wording) : wording_(wording) {}

  std::string of(const Record& record) {
    if (record.failure) return wording_.say("failed", {{"message", record.failure->message}});
    if (record.replay) sentences_.push_back(conclude_replay(record, wording_));
    if (record.imported) {
      say_import(record);
    } else if (record.comparison && record.identity.ranking) {
      say_ranked(*record.comparison);
    } else if (record.comparison) {
      say_comparison(*record.comparison);
    } else if (record.paired_execution) {
      say_run(*record.paired_execution);
    }
    if (record.accepted) say_accepted(*record.accepted);
    if (record.experiment() != nullptr) say_precision(*record.experiment(), record.comparison.has_value());
    for (const BudgetResult& budget : record.budgets) say_budget(budget);
    for (std::string& sentence : conclude_profiles(record, wording_))
      sentences_.push_back(std::move(sentence));
    say_scope(record.limitations);
    return join(sentences_, " ");
  }

 private:
  void say(std::string_view sentence, const Figures& figures = {}) {
    sentences_.push_back(wording_.say(sentence, figures));
  }

  void say_import(const Record& record) {
    if (record.comparison) return say("imported_comparison", figures_of_comparison(*record.comparison));
    Figures figures{{"tool", record.imported->tool}, {"mean_ns", record.imported->main.mean_ns}};
    if (record.imported->tool == ImportedTool::marks) {
      if (record.main().timeline) figures.add({"timeline", figures_of_timeline(*record.main().timeline)});
      return say("imported_marks", figures);
    }
    if (record.paired_execution && record.main_arm() && record.main_arm()->per_call) {
      figures.add({"median_ns", record.main_arm()->per_call->median_ns})
          .add({"samples", record.main_arm()->processes});
    }
    say("imported_run", figures);
  }

  void say_comparison(const Experiment& comparison) {
    if (!comparison.ratio) return say("no_pair");
    const Figures figures = figures_of_comparison(comparison);
    say(comparison.min_speedup ? "claim_judged" : "gate", figures);
    say("change", figures);
    if (comparison.min_speedup) {
      if (comparison.assessment == Verdict::regression && comparison.change == Change::faster)
        say("short_but_better", figures);
      return;
    }
    if (comparison.assessment != Verdict::pass) return;
    if (comparison.change == Change::faster) say("passed_and_better", figures);
    if (comparison.change == Change::slower) say("passed_and_worse", figures);
  }

  void say_accepted(const AcceptedCase& accepted) {
    Figures figures{{"usual_percent", accepted.usual_max_slowdown.value_or(0) * 100}};
    if (accepted.commit) figures.add({"commit", *accepted.commit});
    say("accepted", figures);
  }

  // A limitation says it if the precision was missed.
  void say_precision(const Experiment& experiment, bool is_comparison) {
    if (!experiment.precision || lacks_precision(experiment)) return;
    say("precision_reached", {{"is_comparison", is_comparison},
                              {"reached_percent", *experiment.reached_precision * 100},
                              {"asked_percent", *experiment.precision * 100}});
  }

  void say_ranked(const Experiment& comparison) {
    if (!comparison.ratio) return say("no_pair");
    say("ranked", figures_of_comparison(comparison));
    say("change", figures_of_comparison(comparison));
  }

  void say_run(const Experiment& run) {
    if (run.reference && run.reference->per_call) {
      const PerCall& calls = *run.reference->per_call;
      say("time",
          {{"median_ns", calls.median_ns}, {"calls", calls.n}, {"processes", run.reference->processes}});
    }
    if (!run.subject) return;
    if (!run.ratio || !run.ratio->is_bounded()) return say("overhead");
    Figures figures{{"reading", reading_of(run)}};
    if (run.assessment == Verdict::measured) {  // FROZEN: only the first edition's words have these
      figures.add({"most", run.ratio->high});
      if (run.change == Change::slower) figures.add({"cost", reading_of(run)});
    }
    say("overhead", figures);
  }

  void say_budget(const BudgetResult& budget) {
    Figures figures{{"budget", budget.budget}, {"verdict", budget.assessment}};
    if (budget.value) figures.add({"value", reading_of(*budget.value, name_of(budget.unit))});
    say("budget", figures);
  }

  void say_scope(const Limitations& limitations) {
    std::vector<std::string> codes;
    for (const Limitation& limitation : limitations) codes.push_back(limitation.code);
    say("scope", {{"codes", codes}});
  }

  const Wording& wording_;
  std::vector<std::string> sentences_;
};

}  // namespace

std::string write_purpose(const Observations& observations, const Wording& wording) {
  if (const Plan& plan = observations.plan; plan.min_speedup) {
    return wording.say(
        "purpose_of_claim",
        {{"name", observations.workload.name},
         {"claim", figures_of_claim(*plan.min_speedup, plan.metric.unit, plan.metric.higher_is_better())}});
  }
  if (observations.identity.ranking && observations.workload.is_comparison())
    return wording.say("purpose_in_ranking", {{"name", observations.workload.name}});
  return wording.say(observations.workload.is_comparison() ? "purpose_of_comparison" : "purpose_of_run",
                     {{"name", observations.workload.name},
                      {"tolerance_percent", observations.plan.tolerance() * 100},
                      {"profile", observations.plan.profile}});
}

std::string write_conclusion(const Record& record, const Wording& wording) {
  return Conclusion(wording).of(record);
}

std::string conclude_replay(const Record& record, const Wording& wording) {
  const Replay& replay = *record.replay;
  Figures figures{{"digest", replay.original_digest},
                  {"outcome", replay.outcome},
                  {"figure_outcome", replay.figure_outcome.value_or(replay.outcome)},
                  {"hotspots_outcome", replay.hotspots_outcome},
                  {"figure", replay.figure},
                  {"unit", replay.figure == FigureKind::time ? "ns" : "change"},
                  {"original", replay.original},
                  {"replayed", replay.replayed},
                  {"tolerance_percent", replay.tolerance * 100},
                  {"needed", edition_named(record.methods).gate.fewest_for_quotient}};
  if (const auto& quotient = replay.quotient) {
    figures.add({"quotient", quotient->estimate}).add({"low", quotient->low}).add({"high", quotient->high});
    figures.add({"bounded", quotient->is_bounded()});
    const double limit = 1 + replay.tolerance;
    if (replay.drift && (quotient->above(limit) || quotient->below(1 / limit)))
      figures.add({"drift_percent", *replay.drift * 100});
  }
  if (replay.hotspots && !replay.hotspots->empty()) {
    const ReplayedHotspot& worst = replay.hotspots->front();
    figures.add({"function", worst.function})
        .add({"original_percent", worst.original_percent.estimate})
        .add({"replayed_percent", worst.replayed_percent.estimate});
  }
  if (!replay.differences.empty()) figures.add({"differences", replay.differences.size()});
  std::string text = wording.say("replay", figures);
  if (replay.settled_by)
    return text + " " + wording.say("replay_ground", figures.add({"ground", *replay.settled_by}));
  if (record.comparison && replay.same_verdict == true && replay.outcome != Reproduction::reproduced)
    text += " " + wording.say("replayed_verdict", figures);
  return text;
}

std::string describe_timeline(const TimelineSummary& timeline, const Wording& wording) {
  return wording.say("timeline", figures_of_timeline(timeline));
}

}  // namespace assay
