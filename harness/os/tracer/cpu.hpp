#pragma once

// What the tracer must know about the CPU. Each machine's header defines the same names.

#if defined(__x86_64__)
#include "harness/os/tracer/cpu_x86_64.hpp"
#elif defined(__aarch64__)
#include "harness/os/tracer/cpu_aarch64.hpp"
#else
#error "Assay's tracer supports x86-64 and AArch64"
#endif
