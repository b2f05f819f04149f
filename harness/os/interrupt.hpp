#pragma once

#include <chrono>

namespace assay {

// Thrown from a wait once Ctrl-C or SIGTERM has arrived.
struct Interrupted {};

// From now on SIGINT, SIGTERM and SIGHUP only take note, so that what was measured can be kept.
void catch_interrupts();

// The signal that was caught, or 0.
int interrupt_signal();

// Becomes readable once a signal was caught; for poll. Negative before `catch_interrupts`.
int interrupt_descriptor();

// Throws Interrupted as soon as a signal was caught.
void sleep_unless_interrupted(std::chrono::milliseconds time);

// If a signal was caught, dies of it, so that the calling shell or script stops too.
void reraise_interrupt();

}  // namespace assay
