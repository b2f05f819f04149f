// The hooks as the linker's --wrap expects them.

#include "harness/guest/client/gbench_turns.hpp"
#include "harness/guest/wire/gbench_symbols.hpp"

// The link line asks for this symbol, which pulls the hooks out of their archive.
extern "C" const char assay_gbench_hooks = 0;

namespace assay::client {

// Weak, because each version of the library has at most one of the constructors.
#define ASSAY_DECLARE_REAL(type, symbol, id) \
  [[gnu::weak, gnu::visibility("default")]] type id##_real asm("__real_" symbol);
ASSAY_DECLARE_REAL(GbenchConstructor, ASSAY_GBENCH_CONSTRUCT, construct)
ASSAY_DECLARE_REAL(GbenchConstructor, ASSAY_GBENCH_CONSTRUCT_UNSIGNED, construct_unsigned)
ASSAY_DECLARE_REAL(GbenchConstructor, ASSAY_GBENCH_CONSTRUCT_WITHOUT_COUNTERS, construct_without_counters)
ASSAY_DECLARE_REAL(GbenchMethod, ASSAY_GBENCH_START, start_loop)
ASSAY_DECLARE_REAL(GbenchMethod, ASSAY_GBENCH_FINISH, finish_loop)
ASSAY_DECLARE_REAL(GbenchMethod, ASSAY_GBENCH_PAUSE, pause_loop)
ASSAY_DECLARE_REAL(GbenchMethod, ASSAY_GBENCH_RESUME, resume_loop)

#define ASSAY_WRAPPED(type, symbol, id) id##_real
ASSAY_DEFINE_GBENCH_HOOKS("__wrap_", ASSAY_WRAPPED)

}  // namespace assay::client
