// The hooks as the linker's --wrap expects them.

#include "harness/guest/client/gbench_turns.hpp"
#include "harness/guest/wire/gbench_symbols.hpp"

// The link line asks for this symbol, which pulls the hooks out of their archive.
extern "C" const char assay_gbench_hooks = 0;

namespace assay::client {

// Weak, because each version of the library has at most one of the constructors.
#define ASSAY_DECLARE_METHOD(symbol, id, prefix) \
  [[gnu::weak, gnu::visibility("default")]] GbenchMethod id##_real asm(prefix symbol);
#define ASSAY_DECLARE_CONSTRUCTOR(symbol, id, prefix) \
  [[gnu::weak, gnu::visibility("default")]] GbenchConstructor id##_real asm(prefix symbol);
ASSAY_GBENCH_MEMBERS(ASSAY_DECLARE_METHOD, ASSAY_DECLARE_CONSTRUCTOR, "__real_")

#define ASSAY_WRAPPED(type, symbol, id) id##_real
ASSAY_DEFINE_GBENCH_HOOKS("__wrap_", ASSAY_WRAPPED)

}  // namespace assay::client
