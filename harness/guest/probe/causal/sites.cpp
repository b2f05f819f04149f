#include "harness/guest/probe/causal/sites.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "harness/guest/probe/causal/plan.hpp"
#include "harness/guest/probe/causal/records.hpp"
#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

constexpr size_t kDeepestSite = 32;
constexpr size_t kSearchedStackWords = 4096;

/// Modules are loaded at whole pages, so most words fail the first test.
bool returns_to(uintptr_t word, Frame frame) {
  return (word - 1 - frame) % kSmallPage == 0 && frame_at(word - 1) == frame;
}

}  // namespace

Site site_with_key(uint64_t key, uint32_t role) {
  return {&record_site(key, role, nullptr), find_planned_site(key, role)};
}

bool SiteCache::Entry::is_still_there() const {
  uintptr_t difference = 0;
  for (uint32_t i = 0; i < checked; ++i) difference |= stack_pointer[places[i]] ^ addresses[i];
  return difference == 0;
}

void SiteCache::Entry::locate(std::span<const Frame> frames) {
  checked = 0;
  for (size_t place = 0; place < kSearchedStackWords && checked < frames.size(); ++place) {
    const auto address = reinterpret_cast<uintptr_t>(stack_pointer + place);
    if (address % kSmallPage == 0 && !is_readable(address)) return;
    if (!returns_to(stack_pointer[place], frames[checked])) continue;
    places[checked] = place;
    addresses[checked++] = stack_pointer[place];
  }
}

[[gnu::noinline]] Site SiteCache::find(Thread& thread, uint32_t role, uintptr_t caller) {
  const auto* stack_pointer = static_cast<const uintptr_t*>(__builtin_frame_address(0));
  auto& set = sets_[(scatter(reinterpret_cast<uintptr_t>(stack_pointer) ^ caller) >> 32) % sets_.size()];
  for (const Entry& entry : set) {
    if (entry.stack_pointer == stack_pointer && entry.caller == caller && entry.is_still_there())
      return entry.site;
  }

  const Stack stack = unwind_here(thread.frames.first(kDeepestSite), 1);
  const std::span<const Frame> checked = stack.frames.first(std::min(stack.frames.size(), kCheckedFrames));
  uint64_t key = 1;
  for (const Frame frame : checked) key = mix_key(key, tagged_frame(frame));

  const auto unused =
      std::find_if(set.begin(), set.end(), [](const Entry& each) { return each.caller == 0; });
  Entry& entry = unused != set.end() ? *unused : set[(scatter(++misses_) >> 32) % kWays];
  entry.stack_pointer = stack_pointer;
  entry.caller = caller;
  entry.site = {&record_site(key, role, &stack), find_planned_site(key, role)};
  entry.locate(checked);
  return entry.site;
}

void SiteCache::clear() { system_call(SYS_madvise, this, sizeof(*this), MADV_DONTNEED); }

}  // namespace assay::probe
