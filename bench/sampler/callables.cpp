// The kernels as callables, which Assay can pair in lockstep with their profiled selves.

#include <assay/workload.hpp>

#include "bench/sampler/kernels.hpp"

ASSAY_WORKLOAD("hash", workload) { workload.measure(hash_text); }
ASSAY_WORKLOAD("compress", workload) { workload.measure(compress_text); }
ASSAY_WORKLOAD("streams", workload) { workload.measure(format_and_parse); }
ASSAY_WORKLOAD("regex", workload) { workload.measure(match_pattern); }
ASSAY_WORKLOAD("pointers", workload) { workload.measure(chase_pointers); }
