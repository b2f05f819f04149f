// Scoped zones. They are read back and written together with the marks (marks.hpp).
#pragma once

#include <assay/timeline/sample.hpp>
#include <atomic>

namespace assay::timeline {
namespace detail {

enum class Mode : unsigned char { off, system_clock, injected_clock };
extern std::atomic<Mode> mode;

struct OpenZone {
  std::int64_t start_ns = 0;
  std::uint32_t name = 0;  // 0: not recorded
};

OpenZone begin_zone(std::string_view name) noexcept;
void end_zone(OpenZone zone) noexcept;

}  // namespace detail

// Times its own lifetime, if recording is on when it begins. The name may be any string, even a temporary
// one. A thread locks and allocates only the first time that it uses a name.
class Zone {
 public:
  explicit Zone(std::string_view name) noexcept {
    if (detail::mode.load(std::memory_order_relaxed) != detail::Mode::off) open_ = detail::begin_zone(name);
  }
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  ~Zone() {
    if (open_.name != 0) detail::end_zone(open_);
  }

 private:
  detail::OpenZone open_;
};

// A zone that also reads memory at both ends. It costs as much as two marks.
class MemoryZone {
 public:
  explicit MemoryZone(std::string_view name);
  MemoryZone(const MemoryZone&) = delete;
  MemoryZone& operator=(const MemoryZone&) = delete;
  ~MemoryZone();

 private:
  std::string name_;
  std::optional<Sample> start_;
};

}  // namespace assay::timeline

// A Zone from here to the end of the scope.
#define ASSAY_ZONE(name) const ::assay::timeline::Zone ASSAY_ZONE_VARIABLE(__COUNTER__)(name)
#define ASSAY_ZONE_VARIABLE(number) ASSAY_ZONE_PASTE(assay_zone_, number)
#define ASSAY_ZONE_PASTE(a, b) a##b
