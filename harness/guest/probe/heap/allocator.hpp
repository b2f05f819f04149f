// The allocator behind the hooks: the C library's, or one that the host loaded in front of it.
#pragma once

#include "harness/guest/wire/heap_format.hpp"

namespace assay::probe {

struct Allocator {
  void* (*malloc)(size_t) = nullptr;
  void* (*calloc)(size_t, size_t) = nullptr;
  void* (*realloc)(void*, size_t) = nullptr;
  void (*free)(void*) = nullptr;
  void* (*aligned_alloc)(size_t, size_t) = nullptr;
  void* (*memalign)(size_t, size_t) = nullptr;
  int (*posix_memalign)(void**, size_t, size_t) = nullptr;
  void* (*valloc)(size_t) = nullptr;
  void* (*pvalloc)(size_t) = nullptr;
  size_t (*usable_size)(void*) = nullptr;  ///< Null if the allocator has none.
  bool is_found = false;
  /// Whether new and delete are the C++ runtime's, and lead straight to this malloc and free.
  bool has_plain_operators = false;
};

inline constinit Allocator next_allocator;

/// Fills next_allocator. Returns false to the calls that the search itself makes: the loader does without the
/// memory that it asks for. The first call comes before any second thread, since starting one allocates.
bool find_next_allocator();

inline bool has_next_allocator() { return next_allocator.is_found || find_next_allocator(); }

/// Whether the function is in the same file as the next malloc.
bool belongs_to_allocator(const void* function);

/// Also sets has_plain_operators. Calls the loader, which may allocate.
AllocatorFacts examine_allocator();

}  // namespace assay::probe
