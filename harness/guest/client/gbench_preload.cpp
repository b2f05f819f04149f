// The hooks under the library's own names, for LD_PRELOAD.

#include <dlfcn.h>

#include <atomic>

#include "harness/guest/client/gbench_turns.hpp"
#include "harness/guest/wire/gbench_symbols.hpp"

namespace assay::client {
namespace {

// `Hook` only gives each symbol a cache of its own.
template <class Function, Function* Hook>
Function* next_definition(const char* symbol) {
  static std::atomic<void*> cached;
  if (cached.load() == nullptr) cached = ::dlsym(RTLD_NEXT, symbol);
  return reinterpret_cast<Function*>(cached.load());
}

}  // namespace

#define ASSAY_INTERPOSED(type, symbol, id) next_definition<type, id##_hook>(symbol)
ASSAY_DEFINE_GBENCH_HOOKS("", ASSAY_INTERPOSED)

}  // namespace assay::client
