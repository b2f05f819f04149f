// Scoped zones. They are read back and written together with the marks (marks.hpp).
#pragma once

#include <assay/timeline/sample.hpp>
#include <atomic>
#include <ctime>
#include <type_traits>

#if defined(__GNUC__) || defined(__clang__)
#define ASSAY_ZONE_INLINE [[gnu::always_inline]]
#else
#define ASSAY_ZONE_INLINE
#endif

namespace assay::timeline {
namespace detail {

enum class Mode : unsigned char { off, system_clock, injected_clock };
extern std::atomic<Mode> mode;

// The number of a name, from 1; or 0 if the zone has been counted as dropped.
std::uint32_t number_of_zone(std::string_view name) noexcept;
std::int64_t injected_time_ns() noexcept;
void store_zone(std::uint32_t name, std::int64_t start_ns, std::int64_t end_ns) noexcept;

inline std::int64_t zone_time_ns([[maybe_unused]] Mode current) noexcept {
#ifdef __linux__
  if (__builtin_expect(current != Mode::system_clock, 0)) return injected_time_ns();
  timespec time;
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
#else
  return injected_time_ns();
#endif
}

// Where one use of ASSAY_ZONE keeps the number of its name, if that is a literal.
using ZoneSite = std::atomic<std::uint32_t>;

}  // namespace detail

// Times its own lifetime, if recording is on when it begins. The name may be any string, even a temporary
// one. A thread locks and allocates only for its first zone, and the first time that it uses a name.
class Zone {
 public:
  ASSAY_ZONE_INLINE explicit Zone(std::string_view name, detail::ZoneSite* site = nullptr) noexcept
      : mode_(detail::mode.load(std::memory_order_relaxed)) {
    if (mode_ == detail::Mode::off) return;
    if (site != nullptr) name_ = site->load(std::memory_order_acquire);
    if (name_ == 0) {
      name_ = detail::number_of_zone(name);
      if (site != nullptr) site->store(name_, std::memory_order_release);
    }
    start_ns_ = detail::zone_time_ns(mode_);
  }
  Zone(const Zone&) = delete;
  Zone& operator=(const Zone&) = delete;
  ASSAY_ZONE_INLINE ~Zone() {
    if (name_ != 0) detail::store_zone(name_, start_ns_, detail::zone_time_ns(mode_));
  }

 private:
  detail::Mode mode_;
  std::uint32_t name_ = 0;
  std::int64_t start_ns_ = 0;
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

// A Zone from here to the end of the scope. With a string literal it is cheapest: the name is looked up once.
// The variable is not const, since GCC would then keep it in memory, not in registers.
#define ASSAY_ZONE(name)                                                                    \
  ::assay::timeline::Zone ASSAY_ZONE_VARIABLE(__COUNTER__)(                                 \
      name, #name[0] == '"' && ::std::is_array_v<::std::remove_reference_t<decltype(name)>> \
                ? ASSAY_ZONE_SITE                                                           \
                : nullptr)
#define ASSAY_ZONE_SITE                                       \
  [] {                                                        \
    static ::assay::timeline::detail::ZoneSite assay_site{0}; \
    return &assay_site;                                       \
  }()
#define ASSAY_ZONE_VARIABLE(number) ASSAY_ZONE_PASTE(assay_zone_, number)
#define ASSAY_ZONE_PASTE(a, b) a##b
