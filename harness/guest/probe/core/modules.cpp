#include "harness/guest/probe/core/modules.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>

#include <algorithm>
#include <climits>

#include "harness/guest/probe/core/elf_image.hpp"
#include "harness/guest/probe/core/system.hpp"
#include "harness/guest/probe/core/trace.hpp"

/// glibc's since 2.35. It is declared here so that a probe built against older headers can use it too.
struct AssayFoundObject {
  unsigned long long flags;
  void* map_start;
  void* map_end;
  link_map* map;
  void* eh_frame_hdr;
  std::array<unsigned long long, 7> reserved;
};
extern "C" [[gnu::weak]] int assay_find_object(void*, AssayFoundObject*) __asm__("_dl_find_object");
#ifdef DLFO_STRUCT_HAS_EH_DBASE
static_assert(sizeof(AssayFoundObject) == sizeof(dl_find_object) &&
              offsetof(AssayFoundObject, eh_frame_hdr) == offsetof(dl_find_object, dlfo_eh_frame));
#endif

namespace assay::probe {
namespace {

constexpr uint32_t kMostModules = 4096;

struct ModuleSlot {
  Module module;
  /// Its record in the current trace. Set last: a slot without one is not ready.
  std::atomic<const ModuleRecord*> record{nullptr};
};

struct ModuleTable {
  std::array<ModuleSlot, kMostModules> slots{};
  std::atomic<uint32_t> claimed{0};
  /// The modules that can never be unloaded take the first slots.
  uint32_t permanent = 0;
  std::array<uint16_t, kMostModules> permanent_by_address{};
};
constinit ModuleTable module_table;

uint32_t module_count() {
  return std::min(module_table.claimed.load(std::memory_order_relaxed), kMostModules);
}

size_t text_length(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

uint64_t fingerprint_of(const char* name, const ElfImage& image) {
  uint64_t hash = 0;
  for (; *name != '\0'; ++name) hash = hash * 131 + static_cast<uint8_t>(*name);
  for (const uint8_t byte : image.build_id()) hash = hash * 131 + byte;
  return hash;
}

bool is_relative_path(const char* name) {
  if (name[0] == '/') return false;
  for (; *name != '\0'; ++name) {
    if (*name == '/') return true;
  }
  return false;
}

/// The loader calls the executable "", and keeps a relative path as it was given.
void write_module_path(const char* name, char* path, size_t room) {
  if (name[0] == '\0') {
    system_call(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path, room - 1);
    return;
  }
  const long folder_bytes = is_relative_path(name) ? system_call(SYS_getcwd, path, PATH_MAX) : 0;
  if (folder_bytes > 0) path[folder_bytes - 1] = '/';
  const size_t used = std::max(folder_bytes, 0L);
  PathBuilder(path + used, room - used).add(name);
}

const ModuleRecord* write_module_record(uint32_t id, const char* name, const ElfImage& image) {
  const size_t room = text_length(name) + 1 + (name[0] == '\0' || is_relative_path(name) ? PATH_MAX : 0);
  auto* record = static_cast<ModuleRecord*>(reserve_record(sizeof(ModuleRecord) + room));
  if (record == nullptr) return nullptr;
  const std::span<const uint8_t> build_id = image.build_id();
  record->id = id;
  record->build_id_bytes = std::min(build_id.size(), record->build_id.size());
  for (size_t i = 0; i < record->build_id_bytes; ++i) record->build_id[i] = build_id[i];
  write_module_path(name, reinterpret_cast<char*>(record + 1), room);
  publish_record(record->header, RecordType::module);
  return record;
}

/// Two threads may add the same module at once. It then has two ids, which the runner merges by path.
const Module* add_module(const Module& module, const char* name, const ElfImage& image) {
  if (module_count() == kMostModules) return nullptr;
  const uint32_t index = module_table.claimed.fetch_add(1, std::memory_order_relaxed);
  if (index >= kMostModules) return nullptr;
  ModuleSlot& slot = module_table.slots[index];
  slot.module = module;
  slot.module.id = index + 1;
  slot.record.store(write_module_record(slot.module.id, name, image), std::memory_order_release);
  return &slot.module;
}

Module module_from_segments(const ElfImage& image) {
  Module module{.start = UINTPTR_MAX, .bias = image.bias};
  for (const ElfW(Phdr) & segment : image.segments) {
    const uintptr_t address = image.bias + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) module.eh_frame_hdr = address;
    if (segment.p_type != PT_LOAD) continue;
    module.start = std::min(module.start, address);
    module.end = std::max(module.end, address + segment.p_memsz);
  }
  module.is_loader = module.contains(getauxval(AT_BASE));
  return module;
}

bool can_find_later_modules() { return &assay_find_object != nullptr; }

/// Asks the loader each time, since the address may belong to another library than a moment ago.
const Module* find_unloadable_module(uintptr_t address) {
  AssayFoundObject found;
  if (!can_find_later_modules() || assay_find_object(reinterpret_cast<void*>(address), &found) != 0)
    return nullptr;
  if (found.map == nullptr) return nullptr;
  const char* name = found.map->l_name;
  Module module{.start = reinterpret_cast<uintptr_t>(found.map_start),
                .end = reinterpret_cast<uintptr_t>(found.map_end),
                .bias = found.map->l_addr,
                .eh_frame_hdr = reinterpret_cast<uintptr_t>(found.eh_frame_hdr)};
  const ElfImage image = ElfImage::mapped_at(module.start, module.bias);
  module.fingerprint = fingerprint_of(name, image);

  for (uint32_t index = module_count(); index-- > module_table.permanent;) {
    const ModuleSlot& slot = module_table.slots[index];
    if (slot.record.load(std::memory_order_acquire) == nullptr) continue;
    const Module& known = slot.module;
    if (known.start == module.start && known.end == module.end && known.eh_frame_hdr == module.eh_frame_hdr &&
        known.fingerprint == module.fingerprint) {
      return &known;
    }
  }
  return add_module(module, name, image);
}

/// The loader lists itself among the libraries needed at start, so nothing before it came from dlopen.
int add_permanent_module(dl_phdr_info* info, size_t /*size*/, void* /*unused*/) {
  const ElfImage image{info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
  const Module* module = add_module(module_from_segments(image), info->dlpi_name, image);
  return module == nullptr || (module->is_loader && can_find_later_modules()) ? 1 : 0;
}

const Module& permanent_module(uint16_t index) { return module_table.slots[index].module; }

int check_first_module_for_note(dl_phdr_info* info, size_t /*size*/, void* found) {
  const ElfImage image{info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}};
  *static_cast<bool*>(found) =
      image.note({kLinkedNoteName.data(), kLinkedNoteName.size()}, 1).data() != nullptr;
  return 1;
}

const ModuleRecord* copy_module_record(const ModuleRecord& original) {
  auto* copy = static_cast<ModuleRecord*>(reserve_record(original.header.bytes));
  if (copy == nullptr) return nullptr;
  copy->id = original.id;
  copy->build_id_bytes = original.build_id_bytes;
  copy->build_id = original.build_id;
  PathBuilder(reinterpret_cast<char*>(copy + 1), original.header.bytes - sizeof(ModuleRecord))
      .add(reinterpret_cast<const char*>(&original + 1));
  publish_record(copy->header, RecordType::module);
  return copy;
}

}  // namespace

void scan_modules() {
  dl_iterate_phdr(add_permanent_module, nullptr);
  module_table.permanent = module_count();
  const std::span order(module_table.permanent_by_address.data(), module_table.permanent);
  for (size_t index = 0; index < order.size(); ++index) order[index] = index;
  std::sort(order.begin(), order.end(),
            [](uint16_t a, uint16_t b) { return permanent_module(a).start < permanent_module(b).start; });
}

void note_loaded_modules() {
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* /*unused*/) {
        find_module(module_from_segments({info->dlpi_addr, {info->dlpi_phdr, info->dlpi_phnum}}).start);
        return 0;
      },
      nullptr);
}

const Module* find_module(uintptr_t address) {
  const std::span order(module_table.permanent_by_address.data(), module_table.permanent);
  const auto candidate = std::partition_point(order.begin(), order.end(), [address](uint16_t index) {
    return permanent_module(index).end <= address;
  });
  if (candidate != order.end() && permanent_module(*candidate).contains(address))
    return &permanent_module(*candidate);
  return find_unloadable_module(address);
}

Frame frame_at(uintptr_t address) {
  const Module* module = find_module(address);
  return module != nullptr ? module->frame_at(address) : make_frame(0, address);
}

const ModuleRecord* module_record(uint32_t id) {
  return id - 1 < module_count() ? module_table.slots[id - 1].record.load(std::memory_order_acquire)
                                 : nullptr;
}

void copy_modules_to_new_trace() {
  for (ModuleSlot& slot : std::span(module_table.slots.data(), module_count())) {
    if (const ModuleRecord* record = slot.record) slot.record = copy_module_record(*record);
  }
}

bool executable_has_linked_probe() {
  bool found = false;
  dl_iterate_phdr(check_first_module_for_note, &found);
  return found;
}

}  // namespace assay::probe
