// A generated case as a callable.
#include <assay/workload.hpp>

#include "habits.hpp"

int main(int argc, char** argv) {
  const differential::Spec spec = differential::parse_spec(argc, argv);
  assay::add_workload("generated", [&](assay::Workload& workload) {
    differential::work(spec.setup_ns);
    differential::Loop loop(spec);
    if (spec.fixed_calls) workload.calls(spec.calls);
    workload.measure([&] { loop.call(); });
  });
  return assay::run_workloads(1, argv);
}
