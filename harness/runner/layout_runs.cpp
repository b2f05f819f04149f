// The part of an ExperimentRun that moves its programs from one matched layout to another.
#include "evidence/gate/assessment.hpp"
#include "evidence/gate/layout_effects.hpp"
#include "evidence/gate/schedule.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/runner/experiment_run.hpp"
#include "harness/runner/layout_rota.hpp"
#include "harness/runner/pairings/pairing_table.hpp"

namespace assay {

void ExperimentRun::use_variant(Variant variant) {
  auto programs = layouts_->programs(variant);
  for (const Arm arm : kArms) runners_[arm].use_programs(std::move(programs[arm]));
  layout_ = variant.layout;
}

void ExperimentRun::link_apart(const std::function<void()>& link) {
  progress_.linking();
  const auto began_at = working_time();
  link();
  linking_ns_ += std::chrono::nanoseconds(working_time() - began_at).count();
  duration_at_link_ns_ = log_.duration_ns;
}

void ExperimentRun::begin_in_layouts() try {
  if (!is_moved_by_layout(plan_)) return link_apart([&] { use_variant({.has_debug_information = true}); });
  link_apart([&] {
    while (layouts_->log().linked.size() < kFirstLayouts) layouts_->add_set();
  });
  log_.layouts = layouts_->log();
  use_variant({0});
} catch (const Unmatchable& obstacle) {
  log_.layout_obstacle = obstacle.what();
  layouts_.reset();
}

void ExperimentRun::move_to_layout_for(Pairing pairing) {
  const Seconds measured((log_.duration_ns - duration_at_link_ns_) / 1e9);
  if (pairing == pacer_->pairing() &&
      set_of_layouts_is_due(log_, pairing, measured, layouts_->time_to_add_set())) {
    link_apart([&] { layouts_->add_set(); });
    log_.layouts = layouts_->log();
  }
  use_variant({layout_of_next(log_, pairing, pacer_->pairing())});
}

// Someone who times the two builds by hand may see a slowdown where the gate passed, and should be told why.
void ExperimentRun::check_as_built() {
  if (log_.ending == Ending::interrupted || !pacer_) return;
  const Experiment result = assess_experiment(so_far_, kNewestEdition);
  if (result.assessment != Verdict::pass) return;
  std::vector<Pair>& checks = log_.as_built_checks.emplace();
  try {
    use_variant({});
    while (as_built_check_is_due(so_far_, kNewestEdition)) {
      const Arm first = first_in_warmup(plan_.seed, checks.size());
      PairOrder order = order_for(result.pairing, driver_of(result.pairing).usual_length, first);
      order.is_warm_up = true;
      run_check(order, checks);
    }
  } catch (const WorkloadFailure& failure) {
    note_failure(failure);
  } catch (const Unmatchable&) {
    // The verdict stands without the remark.
  } catch (const RelayFailure&) {
    // Likewise.
  } catch (const Interrupted&) {
    abandon();
  }
}

// A causal profile names lines of the program as it was described.
void ExperimentRun::move_to_layout_for_profile(const Experiment& result) {
  const bool is_as_built = !log_.layouts || !result.ratio || plan_.profile == ProfileKind::causal;
  use_variant({is_as_built ? std::nullopt
                           : std::optional(
                                 typical_layout(log_, plan_.metric, result.pairing, result.ratio->estimate)),
               true});
}

}  // namespace assay
