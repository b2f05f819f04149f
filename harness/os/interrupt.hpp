#pragma once

namespace assay {

// Thrown from a wait once Ctrl-C or SIGTERM has arrived.
struct Interrupted {};

// From now on SIGINT, SIGTERM and SIGHUP only take note, so that what was measured can be kept.
void catch_interrupts();

// The signal that was caught, or 0.
int interrupt_signal();

// Becomes readable once a signal was caught; for poll. Negative before `catch_interrupts`.
int interrupt_descriptor();

// If a signal was caught, dies of it, so that the calling shell or script stops too.
void reraise_interrupt();

}  // namespace assay
