#include "harness/guest/probe/causal/plan.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

constexpr uint64_t kFurthestNeighbourBytes = 256;

struct LoadedPlan {
  const CausalPlan* header = nullptr;
  std::span<const PlannedSite> sites;
  std::span<const PlannedAddress> addresses;
};
constinit LoadedPlan loaded_plan;
constinit std::array<std::atomic<uint16_t>, 4096> module_tags{};

const PlannedSite* site_of_role(uint64_t key, uint32_t role) {
  const auto found = std::partition_point(
      loaded_plan.sites.begin(), loaded_plan.sites.end(),
      [&](const auto& site) { return site.key != key ? site.key < key : site.role < role; });
  return found != loaded_plan.sites.end() && found->key == key && found->role == role ? &*found : nullptr;
}

uint64_t targets_near(Frame frame) {
  const std::span<const PlannedAddress> known = loaded_plan.addresses;
  const auto after =
      std::partition_point(known.begin(), known.end(), [&](const auto& each) { return each.frame < frame; });
  const uint64_t ahead = after == known.end() ? UINT64_MAX : after->frame - frame;
  const uint64_t behind = after == known.begin() ? UINT64_MAX : frame - (after - 1)->frame;
  if (std::min(ahead, behind) > kFurthestNeighbourBytes) return 0;
  return ahead <= behind ? after->targets : (after - 1)->targets;
}

}  // namespace

void load_causal_plan() {
  const char* path = std::getenv(kCausalPlanVariable);
  const long file = path == nullptr ? -1 : system_call(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const long bytes = system_call(SYS_lseek, file, 0, SEEK_END);
  const long address = system_call(SYS_mmap, nullptr, bytes, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
  system_call(SYS_close, file);
  if (address < 0 || static_cast<size_t>(bytes) < sizeof(CausalPlan)) return;

  const auto* header = reinterpret_cast<const CausalPlan*>(address);
  const std::span sites(reinterpret_cast<const PlannedSite*>(header + 1), header->sites);
  const std::span addresses(reinterpret_cast<const PlannedAddress*>(sites.data() + sites.size()),
                            header->addresses);
  if (sizeof(CausalPlan) + sites.size_bytes() + addresses.size_bytes() == static_cast<size_t>(bytes))
    loaded_plan = {header, sites, addresses};
}

const CausalPlan* causal_plan() { return loaded_plan.header; }

const PlannedSite* find_planned_site(uint64_t key, uint32_t role) {
  const PlannedSite* own = site_of_role(key, role);
  return own != nullptr ? own : site_of_role(key, kAnyRole);
}

Frame tagged_frame(Frame frame) {
  const uint32_t id = frame_module(frame);
  if (id == 0 || id >= module_tags.size()) return 0;
  uint32_t tag = module_tags[id].load(std::memory_order_relaxed);
  if (tag == 0) {
    const ModuleRecord* record = module_record(id);
    if (record == nullptr) return 0;
    tag = module_tag(*record, reinterpret_cast<const char*>(record + 1));
    module_tags[id].store(tag, std::memory_order_relaxed);
  }
  return make_frame(tag, frame_address(frame));
}

bool is_in_target(std::span<const Frame> stack, uint32_t target) {
  return std::any_of(stack.begin(), stack.end(),
                     [&](Frame frame) { return (targets_near(tagged_frame(frame)) >> target & 1) != 0; });
}

}  // namespace assay::probe
