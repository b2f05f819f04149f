#include <assay/workload.hpp>

#include "digest.hpp"

ASSAY_WORKLOAD("page", workload) {
  workload.measure([] { return digest(1, 16384); }, [](std::uint64_t result) { return result != 0; });
}

int main(int argc, char** argv) {
  assay::add_workload(
      "word",
      [](assay::Workload& workload) {
        workload.calls(2000);
        workload.measure([] { assay::keep(digest(1, 100)); });
      },
      "Short enough to be timed in batches");
  return assay::run_workloads(argc, argv);
}
