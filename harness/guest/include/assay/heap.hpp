// Named regions for heap profiles. This header is all that a program needs.
//
//   void handle(const Request& request) {
//     assay::HeapRegion region("handle");
//     ...
//   }
#pragma once

#ifdef __linux__
#include <dlfcn.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace assay {

// Under `--profile heap`, measures what the calling thread allocates and frees while the object lives.
// Otherwise it does nothing. It never allocates.
//
// Regions nest, and an outer one leaves out what happens in an inner one. Regions of the same name are added
// up. The name is copied; its first 200 bytes count.
class HeapRegion {
 public:
  [[nodiscard]] explicit HeapRegion(std::string_view name) noexcept {
    if (probe().begin != nullptr) ticket_ = probe().begin(name.data(), name.size());
  }
  ~HeapRegion() {
    if (ticket_ != 0) probe().end(ticket_);
  }
  HeapRegion(const HeapRegion&) = delete;
  HeapRegion& operator=(const HeapRegion&) = delete;

 private:
  struct Probe {
    std::uint64_t (*begin)(const char*, std::size_t) = nullptr;
    void (*end)(std::uint64_t) = nullptr;
  };

  // A weak symbol would stay null in an executable that is not position-independent.
  static Probe find_probe() noexcept {
#ifdef __linux__
    const char* tool = std::getenv("ASSAY_PROBE_TOOL");
    if (tool == nullptr || std::string_view(tool) != "heap") return {};
    return {reinterpret_cast<decltype(Probe::begin)>(dlsym(RTLD_DEFAULT, "assay_probe_heap_region_begin")),
            reinterpret_cast<decltype(Probe::end)>(dlsym(RTLD_DEFAULT, "assay_probe_heap_region_end"))};
#else
    return {};
#endif
  }

  static const Probe& probe() noexcept {
    static const Probe found = find_probe();
    return found;
  }

  std::uint64_t ticket_ = 0;
};

}  // namespace assay
