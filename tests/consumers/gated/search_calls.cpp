#include <assay/workload.hpp>

#include "search.hpp"

ASSAY_WORKLOAD("find_all", workload) {
  workload.measure([] { return steps_to_find_all(63); });
}
