#include "harness/profilers/profiler.hpp"

#include "evidence/base/error.hpp"
#include "harness/profilers/causal/causal_profiler.hpp"
#include "harness/profilers/cpu/cpu_profiler.hpp"
#include "harness/profilers/heap/heap_profiler.hpp"

namespace assay {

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

}  // namespace assay
