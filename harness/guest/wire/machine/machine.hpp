// What the probe must know about the CPU. Each machine's header defines the same names in
// assay::probe::machine.
#pragma once

#if defined(__x86_64__)
#include "harness/guest/wire/machine/machine_x86_64.hpp"
#elif defined(__aarch64__)
#include "harness/guest/wire/machine/machine_aarch64.hpp"
#else
#error "Assay's probe supports x86-64 and AArch64"
#endif
