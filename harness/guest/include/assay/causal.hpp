// Marks for causal profiles. This header is all that a program needs.
//
//   for (const Job& job : jobs) {
//     ASSAY_LATENCY("job");
//     run(job);
//     ASSAY_PROGRESS("jobs");
//   }
//
// Outside `--profile causal` a mark costs two predictable branches. Marks of one name count together,
// wherever they stand. A name is read once and copied; its last 100 bytes count. Everything here is safe on
// any thread.
#pragma once

#ifdef __linux__
#include <dlfcn.h>
#endif

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace assay {
namespace detail {

// These values and the functions below are the interface to the probe, and never change.
enum class CausalMarkKind : int { progress, latency, wait };
enum class CausalEvent : int { visit, begin, end, wait_outside, wait_for_thread, resume, wake };

class CausalMark {
 public:
  CausalMark([[maybe_unused]] CausalMarkKind kind, [[maybe_unused]] std::string_view name) noexcept {
#ifdef __linux__
    const char* tool = std::getenv("ASSAY_PROBE_TOOL");
    if (tool == nullptr || std::string_view(tool) != "causal") return;
    // A weak symbol would stay null in an executable that is not position-independent.
    const auto find = reinterpret_cast<Find*>(dlsym(RTLD_DEFAULT, "assay_probe_causal_mark"));
    report_ = reinterpret_cast<Report*>(dlsym(RTLD_DEFAULT, "assay_probe_causal_event"));
    if (find != nullptr && report_ != nullptr) mark_ = find(static_cast<int>(kind), name.data(), name.size());
#endif
  }

  void report(CausalEvent event, std::uint64_t count = 1) const noexcept {
    if (mark_ != nullptr) report_(mark_, static_cast<int>(event), count);
  }

 private:
  using Find = void*(int kind, const char* name, std::size_t bytes);
  using Report = void(void* mark, int event, std::uint64_t count);

  void* mark_ = nullptr;
  Report* report_ = nullptr;
};

}  // namespace detail

// A place that the program passes once for each piece of useful work. Its rate is the throughput.
class ProgressPoint {
 public:
  explicit ProgressPoint(std::string_view name) noexcept : mark_(detail::CausalMarkKind::progress, name) {}

  void visit(std::uint64_t pieces = 1) const noexcept { mark_.report(detail::CausalEvent::visit, pieces); }

 private:
  detail::CausalMark mark_;
};

// The mean time from `begin` to `end`. Spans may overlap, and may end on another thread. Each end also counts
// as progress.
class LatencyPoint {
 public:
  explicit LatencyPoint(std::string_view name) noexcept : mark_(detail::CausalMarkKind::latency, name) {}

  void begin() const noexcept { mark_.report(detail::CausalEvent::begin); }
  void end() const noexcept { mark_.report(detail::CausalEvent::end); }

 private:
  detail::CausalMark mark_;
};

class LatencySpan {
 public:
  [[nodiscard]] explicit LatencySpan(const LatencyPoint& point) noexcept : point_(point) { point_.begin(); }
  ~LatencySpan() { point_.end(); }
  LatencySpan(const LatencySpan&) = delete;
  LatencySpan& operator=(const LatencySpan&) = delete;

 private:
  LatencyPoint point_;
};

// A wait that the profiler cannot see by itself, such as a spin loop or a call to a driver.
class WaitPoint {
 public:
  explicit WaitPoint(std::string_view name) noexcept : mark_(detail::CausalMarkKind::wait, name) {}

  // Call it just before letting a thread that waits here go on.
  void wake() const noexcept { mark_.report(detail::CausalEvent::wake); }

 private:
  friend class Wait;
  detail::CausalMark mark_;
};

enum class WaitFor {
  outside,  // a device, another process or the clock; the wait becomes a target
  thread,   // another thread of this process
};

// The calling thread waits while the object lives.
class Wait {
 public:
  [[nodiscard]] Wait(const WaitPoint& point, WaitFor what) noexcept : mark_(point.mark_) {
    using detail::CausalEvent;
    mark_.report(what == WaitFor::thread ? CausalEvent::wait_for_thread : CausalEvent::wait_outside);
  }
  ~Wait() { mark_.report(detail::CausalEvent::resume); }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;

 private:
  detail::CausalMark mark_;
};

}  // namespace assay

#define ASSAY_CAUSAL_JOIN_(a, b) a##b
#define ASSAY_CAUSAL_NAME_(line) ASSAY_CAUSAL_JOIN_(assay_causal_scope_, line)
// One object for each place in the source, made when it is first reached.
#define ASSAY_CAUSAL_POINT_(Point, name)                      \
  ([](std::string_view assay_name) -> const ::assay::Point& { \
    static const ::assay::Point assay_point(assay_name);      \
    return assay_point;                                       \
  }(name))

#define ASSAY_PROGRESS(name) ASSAY_CAUSAL_POINT_(ProgressPoint, name).visit()
#define ASSAY_LATENCY_BEGIN(name) ASSAY_CAUSAL_POINT_(LatencyPoint, name).begin()
#define ASSAY_LATENCY_END(name) ASSAY_CAUSAL_POINT_(LatencyPoint, name).end()
#define ASSAY_WAKE(name) ASSAY_CAUSAL_POINT_(WaitPoint, name).wake()

// Each of these lasts to the end of its scope.
#define ASSAY_LATENCY(name) \
  const ::assay::LatencySpan ASSAY_CAUSAL_NAME_(__LINE__)(ASSAY_CAUSAL_POINT_(LatencyPoint, name))
#define ASSAY_WAIT(name)                                                                 \
  const ::assay::Wait ASSAY_CAUSAL_NAME_(__LINE__)(ASSAY_CAUSAL_POINT_(WaitPoint, name), \
                                                   ::assay::WaitFor::outside)
#define ASSAY_WAIT_FOR_THREAD(name)                                                      \
  const ::assay::Wait ASSAY_CAUSAL_NAME_(__LINE__)(ASSAY_CAUSAL_POINT_(WaitPoint, name), \
                                                   ::assay::WaitFor::thread)
