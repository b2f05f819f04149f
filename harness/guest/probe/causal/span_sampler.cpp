#include "harness/guest/probe/causal/span_sampler.hpp"

#include <algorithm>

#include "harness/guest/probe/causal/causal_thread.hpp"
#include "harness/guest/probe/causal/marks.hpp"

namespace assay::probe {
namespace {

/// Each look takes about 50 µs from a busy virtual core.
constexpr uint64_t kMeanLookPeriodNs = 2'000'000;

constinit std::atomic<bool> is_sampling_spans{false};

void* sample_spans(void* /*unused*/) {
  int64_t last_ns = monotonic_ns();
  Jitter jitter;
  jitter.seed(last_ns);
  // It must not keep alive a process whose own threads have all ended.
  while (live_causal_threads() > 0) {
    const timespec pause{0,
                         static_cast<long>(jitter.between(kMeanLookPeriodNs / 2, kMeanLookPeriodNs / 2 * 3))};
    system_call(SYS_nanosleep, &pause, nullptr);
    const int64_t now_ns = monotonic_ns();
    shorten_sampled_spans((last_ns - now_ns) * (kWhole - leading_delay(now_ns).rate) / kWhole);
    last_ns = now_ns;
  }
  return nullptr;
}

}  // namespace

void start_span_sampler() {
  const std::span<Mark> marks = all_marks();
  const bool is_needed =
      std::any_of(marks.begin(), marks.end(), [](Mark& mark) { return mark.is_sampled.load(); });
  if (!is_needed || is_sampling_spans.exchange(true)) return;
  pthread_t handle = 0;
  if (start_probe_thread(handle, sample_spans, nullptr)) pthread_detach(handle);
}

void forget_span_sampler() { is_sampling_spans = false; }

void shorten_sampled_spans(int64_t delay_ns) {
  for (Mark& mark : all_marks()) {
    if (mark.is_sampled) mark.add_sampled_time(-delay_ns);
  }
}

}  // namespace assay::probe
