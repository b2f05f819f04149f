#include "harness/guest/probe/heap/allocator.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstring>

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

constexpr const char* kPlainNew = "_Znwm";

constinit bool is_finding_allocator = false;

template <typename Function>
void find_next(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

Dl_info file_of(const void* address) {
  Dl_info file{};
  dladdr(address, &file);
  return file;
}

FileName file_name_of(const void* address) {
  FileName name{};
  const char* path = file_of(address).dli_fname;
  if (path == nullptr) return name;
  const char* slash = std::strrchr(path, '/');
  PathBuilder(name.data(), name.size()).add(slash != nullptr ? slash + 1 : path);
  return name;
}

/// The definition that the host's calls reach in place of ours, or null.
const void* definition_before_ours(const char* name) {
  const void* first = dlsym(RTLD_DEFAULT, name);
  Dl_info file{};
  void* entry = nullptr;
  if (first == nullptr || dladdr1(first, &file, &entry, RTLD_DL_SYMENT) == 0) return nullptr;
  // An executable at a fixed address gives an address to the functions that it merely imports.
  const bool is_defined = entry != nullptr && static_cast<const ElfW(Sym)*>(entry)->st_shndx != SHN_UNDEF;
  return is_defined && file.dli_fbase != file_of(&next_allocator).dli_fbase ? first : nullptr;
}

bool belongs_to_runtime(const void* function) {
  const FileName file = file_name_of(function);
  return std::strncmp(file.data(), "libstdc++", 9) == 0 || std::strncmp(file.data(), "libc++", 6) == 0;
}

/// An operator new that is neither the allocator's nor the C++ runtime's, or null.
const void* replaced_operator_new() {
  if (const void* first = definition_before_ours(kPlainNew)) return first;
  const void* next = dlsym(RTLD_NEXT, kPlainNew);
  return next == nullptr || belongs_to_allocator(next) || belongs_to_runtime(next) ? nullptr : next;
}

/// The runtime's other unaligned operators call these.
bool are_operators_plain() {
  for (const char* name : {kPlainNew, "_Znam", "_ZdlPv", "_ZdaPv"}) {
    if (definition_before_ours(name) != nullptr || !belongs_to_runtime(dlsym(RTLD_NEXT, name))) return false;
  }
  return definition_before_ours("malloc") == nullptr && definition_before_ours("free") == nullptr;
}

}  // namespace

bool find_next_allocator() {
  if (is_finding_allocator) return false;
  is_finding_allocator = true;
  Allocator& next = next_allocator;
  find_next(next.malloc, "malloc");
  find_next(next.calloc, "calloc");
  find_next(next.realloc, "realloc");
  find_next(next.free, "free");
  find_next(next.aligned_alloc, "aligned_alloc");
  find_next(next.memalign, "memalign");
  find_next(next.posix_memalign, "posix_memalign");
  find_next(next.valloc, "valloc");
  find_next(next.pvalloc, "pvalloc");
  find_next(next.usable_size, "malloc_usable_size");
  if (!belongs_to_allocator(reinterpret_cast<void*>(next.usable_size))) next.usable_size = nullptr;
  next.is_found = true;
  return true;
}

bool belongs_to_allocator(const void* function) {
  return file_of(function).dli_fbase == file_of(reinterpret_cast<void*>(next_allocator.malloc)).dli_fbase;
}

AllocatorFacts examine_allocator() {
  const AllocatorFacts facts{.allocator = file_name_of(reinterpret_cast<void*>(next_allocator.malloc)),
                             .malloc_owner = file_name_of(definition_before_ours("malloc")),
                             .new_owner = file_name_of(replaced_operator_new()),
                             .tells_real_size = next_allocator.usable_size != nullptr};
  next_allocator.has_plain_operators = are_operators_plain();
  // A failed search leaves a message, which the host must not read, or be seen to free.
  while (dlerror() != nullptr) continue;
  return facts;
}

}  // namespace assay::probe
