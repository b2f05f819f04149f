#include <assay/workload.hpp>

#include "harness/guest/client/callables.hpp"

[[gnu::visibility("default")]] int main(int argc, char** argv) {
  assay::client::arguments_are_only_names = true;
  return assay::run_workloads(argc, argv);
}
