// Every operator new and delete. Each forwards to the one that it hides, so that new-handlers, exceptions and
// the host's own replacements work as before.
//
// The C++ runtime's operators call malloc and free, whose hooks do the recording. Those of jemalloc and
// tcmalloc do not, and are recorded here.
#include <dlfcn.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>

#include "harness/guest/probe/heap/allocator.hpp"
#include "harness/guest/probe/heap/recorder.hpp"
#include "harness/guest/probe/heap/sampling.hpp"

namespace assay::probe {
namespace {

using Alignment = std::align_val_t;
using NoThrow = const std::nothrow_t&;

/// A C program may load C++ code privately, which puts the runtime out of RTLD_NEXT's sight.
void* find_in_private_runtime(const char* name) {
  for (const char* runtime : {"libstdc++.so.6", "libc++.so.1"}) {
    if (void* library = dlopen(runtime, RTLD_LAZY | RTLD_NOLOAD)) return dlsym(library, name);
  }
  return nullptr;
}

/// The operator that one of ours hides. Once found, exactly one of the two members is set.
template <typename Function>
struct NextOperator {
  std::atomic<Function*> over_malloc{nullptr};
  std::atomic<Function*> of_allocator{nullptr};

  [[gnu::noinline]] void find(const char* name, Function* last_resort) {
    const HookGuard guard;
    const int host_errno = errno;
    void* found = dlsym(RTLD_NEXT, name);
    if (found == nullptr) found = find_in_private_runtime(name);
    while (dlerror() != nullptr) continue;
    const bool is_allocators = found != nullptr && has_next_allocator() && belongs_to_allocator(found);
    (is_allocators ? of_allocator : over_malloc) =
        found != nullptr ? reinterpret_cast<Function*>(found) : last_resort;
    errno = host_errno;
  }
};

constexpr size_t alignment_in() { return 1; }
constexpr size_t alignment_in(NoThrow /*tag*/) { return 1; }
constexpr size_t alignment_in(Alignment alignment) { return static_cast<size_t>(alignment); }
constexpr size_t alignment_in(Alignment alignment, NoThrow /*tag*/) { return static_cast<size_t>(alignment); }

/// In the sampled mode, the jumps through the runtime's operators and back would be most of the cost.
template <typename... Extra>
bool may_skip_runtime() {
  return !(std::is_same_v<Extra, Alignment> || ...) && next_allocator.has_plain_operators;
}

/// `Form` tells the single and the array form apart. `Extra` are the parameters after the size.
template <char Form, typename... Extra>
class NewHook {
 public:
  static void* call(const char* name, size_t size, Extra... extra) {
    if (may_skip_runtime<Extra...>() && size != 0 && skips_allocation(size)) {
      if (void* address = next_allocator.malloc(size)) return address;
    }
    const auto over_malloc = next_.over_malloc.load(std::memory_order_relaxed);
    if (over_malloc != nullptr && size != 0 && alignment_in(extra...) == 1)
      return over_malloc(size, extra...);
    const auto of_allocator = next_.of_allocator.load(std::memory_order_relaxed);
    if (of_allocator != nullptr && skips_allocation(size)) return of_allocator(size, extra...);
    return call_with_care(size, extra..., name);
  }

 private:
  /// Holds no guard while it forwards: the operator may run the host's new-handler, and may throw.
  [[gnu::noinline]] static void* call_with_care(size_t size, Extra... extra, const char* name) {
    if (next_.over_malloc == nullptr && next_.of_allocator == nullptr) next_.find(name, without_runtime);
    if (const auto over_malloc = next_.over_malloc.load()) {
      hook_state.new_size = size;
      hook_state.new_size_limit = size + alignment_in(extra...) + 1;
      void* address = over_malloc(size, extra...);
      hook_state.new_size_limit = 0;
      return address;
    }
    hook_state.last_recorded = nullptr;
    void* address = next_.of_allocator.load()(size, extra...);
    const HookGuard guard;
    if (guard.records() && address != hook_state.last_recorded)
      record_allocation(address, size, HookFrame::here());
    return address;
  }

  /// For a plug-in that carries a runtime inside it. There is nothing here to throw with.
  static void* without_runtime(size_t size, Extra... extra) {
    const size_t alignment = std::max(alignment_in(extra...), sizeof(void*));
    void* address = nullptr;
    if (posix_memalign(&address, alignment, std::max<size_t>(size, 1)) == 0) return address;
    if constexpr (!(std::is_same_v<Extra, NoThrow> || ...)) std::abort();
    return nullptr;
  }

  static inline constinit NextOperator<void*(size_t, Extra...)> next_;
};

template <char Form, typename... Extra>
class DeleteHook {
 public:
  static void call(const char* name, void* address, Extra... extra) {
    if (may_skip_runtime<Extra...>() && skips_free(address)) return next_allocator.free(address);
    if (const auto over_malloc = next_.over_malloc.load(std::memory_order_relaxed))
      return over_malloc(address, extra...);
    const auto of_allocator = next_.of_allocator.load(std::memory_order_relaxed);
    if (of_allocator != nullptr && skips_free(address)) return of_allocator(address, extra...);
    call_with_care(address, extra..., name);
  }

 private:
  [[gnu::noinline]] static void call_with_care(void* address, Extra... extra, const char* name) {
    if (next_.over_malloc == nullptr && next_.of_allocator == nullptr) next_.find(name, without_runtime);
    if (const auto over_malloc = next_.over_malloc.load()) return over_malloc(address, extra...);
    const HookGuard guard;
    if (address != nullptr && guard.records()) record_free(address, HookFrame::here());
    next_.of_allocator.load()(address, extra...);
  }

  static void without_runtime(void* address, Extra... /*extra*/) { std::free(address); }

  static inline constinit NextOperator<void(void*, Extra...)> next_;
};

}  // namespace
}  // namespace assay::probe

using assay::probe::Alignment;
using assay::probe::DeleteHook;
using assay::probe::NewHook;
using assay::probe::NoThrow;

// <new> declares them all visible.

void* operator new(size_t size) { return NewHook<'s'>::call("_Znwm", size); }
void* operator new[](size_t size) { return NewHook<'a'>::call("_Znam", size); }
void* operator new(size_t size, NoThrow tag) noexcept {
  return NewHook<'s', NoThrow>::call("_ZnwmRKSt9nothrow_t", size, tag);
}
void* operator new[](size_t size, NoThrow tag) noexcept {
  return NewHook<'a', NoThrow>::call("_ZnamRKSt9nothrow_t", size, tag);
}
void* operator new(size_t size, Alignment alignment) {
  return NewHook<'s', Alignment>::call("_ZnwmSt11align_val_t", size, alignment);
}
void* operator new[](size_t size, Alignment alignment) {
  return NewHook<'a', Alignment>::call("_ZnamSt11align_val_t", size, alignment);
}
void* operator new(size_t size, Alignment alignment, NoThrow tag) noexcept {
  return NewHook<'s', Alignment, NoThrow>::call("_ZnwmSt11align_val_tRKSt9nothrow_t", size, alignment, tag);
}
void* operator new[](size_t size, Alignment alignment, NoThrow tag) noexcept {
  return NewHook<'a', Alignment, NoThrow>::call("_ZnamSt11align_val_tRKSt9nothrow_t", size, alignment, tag);
}

void operator delete(void* address) noexcept { DeleteHook<'s'>::call("_ZdlPv", address); }
void operator delete[](void* address) noexcept { DeleteHook<'a'>::call("_ZdaPv", address); }
void operator delete(void* address, size_t size) noexcept {
  DeleteHook<'s', size_t>::call("_ZdlPvm", address, size);
}
void operator delete[](void* address, size_t size) noexcept {
  DeleteHook<'a', size_t>::call("_ZdaPvm", address, size);
}
void operator delete(void* address, NoThrow tag) noexcept {
  DeleteHook<'s', NoThrow>::call("_ZdlPvRKSt9nothrow_t", address, tag);
}
void operator delete[](void* address, NoThrow tag) noexcept {
  DeleteHook<'a', NoThrow>::call("_ZdaPvRKSt9nothrow_t", address, tag);
}
void operator delete(void* address, Alignment alignment) noexcept {
  DeleteHook<'s', Alignment>::call("_ZdlPvSt11align_val_t", address, alignment);
}
void operator delete[](void* address, Alignment alignment) noexcept {
  DeleteHook<'a', Alignment>::call("_ZdaPvSt11align_val_t", address, alignment);
}
void operator delete(void* address, size_t size, Alignment alignment) noexcept {
  DeleteHook<'s', size_t, Alignment>::call("_ZdlPvmSt11align_val_t", address, size, alignment);
}
void operator delete[](void* address, size_t size, Alignment alignment) noexcept {
  DeleteHook<'a', size_t, Alignment>::call("_ZdaPvmSt11align_val_t", address, size, alignment);
}
void operator delete(void* address, Alignment alignment, NoThrow tag) noexcept {
  DeleteHook<'s', Alignment, NoThrow>::call("_ZdlPvSt11align_val_tRKSt9nothrow_t", address, alignment, tag);
}
void operator delete[](void* address, Alignment alignment, NoThrow tag) noexcept {
  DeleteHook<'a', Alignment, NoThrow>::call("_ZdaPvSt11align_val_tRKSt9nothrow_t", address, alignment, tag);
}
