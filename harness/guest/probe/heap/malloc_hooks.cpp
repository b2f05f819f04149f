// The C library's allocation functions. In the sampled mode nearly every call ends in a jump to the real one.
#include <malloc.h>

#include <cerrno>
#include <cstdlib>

#include "harness/guest/probe/core/next_symbol.hpp"
#include "harness/guest/probe/heap/allocator.hpp"
#include "harness/guest/probe/heap/recorder.hpp"
#include "harness/guest/probe/heap/sampling.hpp"

namespace assay::probe {
namespace {

template <auto Function, typename... Arguments>
[[gnu::noinline]] void* allocate_and_record(size_t size, Arguments... arguments) {
  if (!has_next_allocator()) return nullptr;
  const HookGuard guard;
  const bool records = guard.records();
  void* address = (next_allocator.*Function)(arguments...);
  if (records) record_allocation(address, size, HookFrame::here());
  return address;
}

template <auto Function, typename... Arguments>
void* allocate(size_t size, Arguments... arguments) {
  if (skips_allocation(size)) return (next_allocator.*Function)(arguments...);
  return allocate_and_record<Function>(size, arguments...);
}

[[gnu::noinline]] void record_and_free(void* address) {
  if (address == nullptr || !has_next_allocator()) return;
  const HookGuard guard;
  if (guard.records()) record_free(address, HookFrame::here());
  next_allocator.free(address);
}

/// A free and then an allocation, whether or not the block moves.
[[gnu::noinline]] void* reallocate_and_record(void* address, size_t size) {
  if (!has_next_allocator()) return nullptr;
  const HookGuard guard;
  if (!guard.records()) return next_allocator.realloc(address, size);
  const Block old = address != nullptr ? set_block_aside(address) : Block{};
  void* moved = next_allocator.realloc(address, size);
  if (moved == nullptr && size != 0) {
    put_block_back(address, old);
    return nullptr;
  }
  record_free(old, HookFrame::here());
  record_allocation(moved, size, HookFrame::here());
  return moved;
}

void* reallocate(void* address, size_t size) {
  if (skips_free(address) && skips_allocation(size)) return next_allocator.realloc(address, size);
  return reallocate_and_record(address, size);
}

int allocate_aligned(void** result, size_t alignment, size_t size) {
  if (skips_allocation(size)) return next_allocator.posix_memalign(result, alignment, size);
  if (!has_next_allocator()) return ENOMEM;
  const HookGuard guard;
  const bool records = guard.records();
  const int error = next_allocator.posix_memalign(result, alignment, size);
  if (records) record_allocation(error == 0 ? *result : nullptr, size, HookFrame::here());
  return error;
}

constinit NextSymbol<int(void*)> next_dlclose("dlclose");

}  // namespace
}  // namespace assay::probe

namespace probe = assay::probe;
using probe::Allocator;

ASSAY_PROBE_EXPORT void* malloc(size_t size) noexcept {
  return probe::allocate<&Allocator::malloc>(size, size);
}

// A product that overflows fails in the allocator, so it is never recorded.
ASSAY_PROBE_EXPORT void* calloc(size_t count, size_t size) noexcept {
  return probe::allocate<&Allocator::calloc>(count * size, count, size);
}

ASSAY_PROBE_EXPORT void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return probe::allocate<&Allocator::aligned_alloc>(size, alignment, size);
}

ASSAY_PROBE_EXPORT void* memalign(size_t alignment, size_t size) noexcept {
  return probe::allocate<&Allocator::memalign>(size, alignment, size);
}

ASSAY_PROBE_EXPORT void* valloc(size_t size) noexcept {
  return probe::allocate<&Allocator::valloc>(size, size);
}

ASSAY_PROBE_EXPORT void* pvalloc(size_t size) noexcept {
  return probe::allocate<&Allocator::pvalloc>(size, size);
}

ASSAY_PROBE_EXPORT int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  return probe::allocate_aligned(result, alignment, size);
}

ASSAY_PROBE_EXPORT void* realloc(void* address, size_t size) noexcept {
  return probe::reallocate(address, size);
}

ASSAY_PROBE_EXPORT void* reallocarray(void* address, size_t count, size_t size) noexcept {
  size_t bytes = 0;
  if (!__builtin_mul_overflow(count, size, &bytes)) return probe::reallocate(address, bytes);
  errno = ENOMEM;
  return nullptr;
}

ASSAY_PROBE_EXPORT void free(void* address) noexcept {
  if (probe::skips_free(address)) {
    probe::next_allocator.free(address);
  } else {
    probe::record_and_free(address);
  }
}

// The next library may be loaded at the same addresses.
ASSAY_PROBE_EXPORT int dlclose(void* library) noexcept {
  probe::note_libraries();
  const int result = probe::next_dlclose.get()(library);
  const probe::HookGuard guard;
  if (guard.records()) probe::forget_code_addresses();
  return result;
}
