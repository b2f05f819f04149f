#include <assay/workload.hpp>

#include "work.hpp"

ASSAY_WORKLOAD("solve", workload) {
  workload.measure([] { work(1000); });
}
