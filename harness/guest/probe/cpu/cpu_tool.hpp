#pragma once

#include "harness/guest/probe/core/lifecycle.hpp"

namespace assay::probe {

/// The sampling profiler: CPU time, wall-clock time or an event, as sampler_settings.hpp describes.
extern const Tool kCpuTool;

}  // namespace assay::probe
