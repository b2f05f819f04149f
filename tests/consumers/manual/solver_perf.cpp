#include <assay/workload.hpp>

#include "work.hpp"

ASSAY_WORKLOAD("solve", workload) {
  workload.calls(100);
  workload.measure([] { work(1000); });
}
