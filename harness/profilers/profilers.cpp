#include "harness/profilers/profilers.hpp"

#include "evidence/base/error.hpp"
#include "harness/profilers/causal/causal_profiler.hpp"
#include "harness/profilers/cpu/cpu_profiler.hpp"
#include "harness/profilers/heap/heap_profiler.hpp"
#include "harness/profilers/timeline/timeline_collector.hpp"

namespace assay {
namespace {

std::unique_ptr<Profiler> make_profiler(const ProfilerSetup& setup) {
  switch (setup.kind) {
    case ProfileKind::cpu:
      return make_cpu_profiler(setup);
    case ProfileKind::heap:
      return make_heap_profiler(setup);
    case ProfileKind::causal:
      return make_causal_profiler(setup);
    default:
      throw Error("there is no profiler for \"{}\"", name_of(setup.kind));
  }
}

}  // namespace

Instruments standard_instruments() { return {make_profiler, make_timeline_collector}; }

}  // namespace assay
