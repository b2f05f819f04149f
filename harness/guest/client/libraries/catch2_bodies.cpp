#include "harness/guest/client/libraries/catch2_bodies.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

namespace assay::client {
namespace {

// Bodies beyond these go unhooked, which the runner notices.
std::array<Catch2Body, 65'536> found_bodies;
std::size_t found_count = 0;

using Segment = ElfW(Phdr);

struct LoadedModule {
  std::uintptr_t base;
  std::span<const Segment> segments;

  // The segment of this type that holds all of these bytes.
  const Segment* segment_with(std::uintptr_t address, std::size_t bytes, std::uint32_t type = PT_LOAD) const {
    const auto found = std::ranges::find_if(segments, [&](const Segment& segment) {
      const std::uintptr_t offset = address - base - segment.p_vaddr;
      return segment.p_type == type && (segment.p_flags & PF_R) != 0 && offset < segment.p_memsz &&
             bytes <= segment.p_memsz - offset;
    });
    return found == segments.end() ? nullptr : &*found;
  }
};

// Null unless `type_info` is that of a body. GCC marks the names of local types with a star.
const char* body_type_name(const LoadedModule& module, std::uintptr_t type_info) {
  constexpr std::string_view kPrefix = "N5Catch9Benchmark6Detail17BenchmarkFunction5modelI";
  constexpr std::size_t kWord = sizeof type_info;
  if (type_info % kWord != 0 || module.segment_with(type_info, 2 * kWord) == nullptr) return nullptr;
  const char* name = reinterpret_cast<const char* const*>(type_info)[1];
  if (module.segment_with(reinterpret_cast<std::uintptr_t>(name), kPrefix.size() + 1) == nullptr)
    return nullptr;
  if (*name == '*') ++name;
  const bool is_body = std::memcmp(name, kPrefix.data(), kPrefix.size()) == 0;
  return is_body && std::strstr(name, "10do_nothingE") == nullptr ? name : nullptr;
}

bool overwrite(const LoadedModule& module, Catch2Call** slot, Catch2Call* hook) {
  const auto address = reinterpret_cast<std::uintptr_t>(slot);
  const std::uintptr_t page_bytes = ::getpagesize();
  const std::uintptr_t page = address / page_bytes * page_bytes;
  const std::uint32_t flags = module.segment_with(address, 1)->p_flags;
  // The loader protects only those pages that end within the segment.
  const bool is_writable =
      (flags & PF_W) != 0 && module.segment_with(page + page_bytes - 1, 1, PT_GNU_RELRO) == nullptr;
  const int protection = PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0);
  if (!is_writable && ::mprotect(reinterpret_cast<void*>(page), page_bytes, protection | PROT_WRITE) != 0)
    return false;
  *slot = hook;
  if (!is_writable) ::mprotect(reinterpret_cast<void*>(page), page_bytes, protection);
  return true;
}

// A vtable is an offset of 0, the address of the type information, and then the functions.
void hook_bodies_in(const LoadedModule& module, const Segment& segment, Catch2Call* hook) {
  constexpr std::size_t kWord = sizeof(std::uintptr_t);
  const std::uintptr_t start = module.base + segment.p_vaddr;
  auto* word = reinterpret_cast<std::uintptr_t*>((start + kWord - 1) / kWord * kWord);
  const auto* end = reinterpret_cast<std::uintptr_t*>((start + segment.p_filesz) / kWord * kWord);
  for (; end - word >= 3 && found_count < found_bodies.size(); ++word) {
    const char* name = word[0] == 0 && word[1] != 0 ? body_type_name(module, word[1]) : nullptr;
    const Segment* code = name == nullptr ? nullptr : module.segment_with(word[2], 1);
    if (code == nullptr || (code->p_flags & PF_X) == 0) continue;
    auto* slot = reinterpret_cast<Catch2Call**>(word + 2);
    Catch2Call* call = *slot;
    if (overwrite(module, slot, hook)) found_bodies[found_count++] = {slot, call, name, false};
  }
}

int hook_bodies_in_module(dl_phdr_info* info, std::size_t /*size*/, void* hook) {
  const LoadedModule module{info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
  // Where addresses are relocated, vtables lie in writable segments. Otherwise they are among the constants.
  const bool has_code_apart = std::ranges::count_if(module.segments, [](const Segment& segment) {
                                return segment.p_type == PT_LOAD && segment.p_flags == PF_R;
                              }) > 0;
  for (const Segment& segment : module.segments) {
    const bool may_hold_constants = module.base == 0 && ((segment.p_flags & PF_X) == 0 || !has_code_apart);
    if (segment.p_type == PT_LOAD && ((segment.p_flags & PF_W) != 0 || may_hold_constants))
      hook_bodies_in(module, segment, reinterpret_cast<Catch2Call*>(hook));
  }
  return 0;
}

}  // namespace

void hook_catch2_bodies(Catch2Call* hook) {
  ::dl_iterate_phdr(hook_bodies_in_module, reinterpret_cast<void*>(hook));
}

std::span<Catch2Body> catch2_bodies() { return {found_bodies.data(), found_count}; }

std::int64_t unreached_catch2_bodies() {
  return std::ranges::count(catch2_bodies(), false, &Catch2Body::was_reached);
}

}  // namespace assay::client
