#include "harness/workflow/heap_gates.hpp"

#include "evidence/gate/budget.hpp"

namespace assay {
namespace {

CaseRequest with_only_budgets(CaseRequest request, bool on_heap) {
  std::erase_if(request.plan.budgets,
                [&](const Budget& budget) { return budget.metric.needs_heap_profile() != on_heap; });
  return request;
}

// The candidate alone, unprofiled against profiled.
CaseRequest as_timed_run(CaseRequest request) {
  request.workload.baseline = {};
  request.plan.metric = wall_time_metric();
  request.plan.pairing.reset();
  return request;
}

}  // namespace

std::vector<CaseRequest> requests_with_heap_gates(const CaseRequest& request,
                                                  std::vector<ProfileKind> profiles) {
  const Metric& metric = request.plan.metric;
  const bool compares = request.workload.is_comparison();
  const bool compares_heap = compares && metric.needs_heap_profile();
  const bool compares_other = compares && !metric.needs_heap_profile();
  // A run's unprofiled arm serves the other budgets, unless it counts instructions.
  const bool one_run_serves_all = !compares && metric.kind != MetricKind::instructions;

  CaseRequest heap = one_run_serves_all ? request : with_only_budgets(request, true);
  if (!one_run_serves_all && !compares_heap) heap = as_timed_run(std::move(heap));
  heap.plan.profile = ProfileKind::heap;

  CaseRequest other = with_only_budgets(request, false);
  if (metric.needs_heap_profile()) other = as_timed_run(std::move(other));
  if (!compares_other) {
    std::erase(profiles, ProfileKind::heap);
    std::erase(profiles, ProfileKind::none);
    other.plan.profile = ProfileKind::none;
  }
  std::vector<CaseRequest> requests;
  for (const ProfileKind profile : profiles) requests.emplace_back(other).plan.profile = profile;
  const bool has_other_gates = compares_heap ? !other.plan.budgets.empty() : !one_run_serves_all;
  if (requests.empty() && has_other_gates) requests.push_back(std::move(other));
  requests.push_back(std::move(heap));
  return requests;
}

}  // namespace assay
