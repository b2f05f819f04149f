// The spans of coz.h are bare counters, so a thread of the probe's own looks at how many are open. It exists
// only in programs that have such a span.
#pragma once

#include <cstdint>

namespace assay::probe {

/// Does nothing if it runs already, or if no span needs it.
void start_span_sampler();

/// For the child of a fork.
void forget_span_sampler();

/// Takes `delay_ns` off each such span that is open. Safe in a signal handler.
void shorten_sampled_spans(int64_t delay_ns);

}  // namespace assay::probe
