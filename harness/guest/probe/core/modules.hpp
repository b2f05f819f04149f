// The executable and the libraries of this process, found without the loader's lock and without wrapping
// dlopen.
#pragma once

#include <cstdint>

#include "harness/guest/wire/trace_format.hpp"

namespace assay::probe {

/// One loading of an ELF file. Never changed or freed, and its id is never given to another file, so whatever
/// is cached by Frame stays true when a library is unloaded and its addresses are used again.
struct Module {
  uintptr_t start = 0;
  uintptr_t end = 0;
  uintptr_t bias = 0;          ///< An address in memory minus the same address in the file.
  uintptr_t eh_frame_hdr = 0;  ///< 0 without unwind tables.
  uint64_t fingerprint = 0;    ///< Of its name and build id. 0 if it can never be unloaded.
  uint32_t id = 0;
  bool is_loader = false;

  bool contains(uintptr_t address) const { return address - start < end - start; }
  Frame frame_at(uintptr_t address) const { return make_frame(id, address - bias); }
};

/// Lists the modules loaded so far and writes them to the trace. Takes the loader's lock; call it once, at
/// start.
void scan_modules();

/// Writes to the trace every module that is loaded now, whether or not a stack has led into it. Takes the
/// loader's lock.
void note_loaded_modules();

/// The module at `address`, or null. One that was loaded later is written to the trace when first met; that
/// needs glibc 2.35. Safe in a signal handler, for addresses that the calling thread is executing or will
/// return to.
const Module* find_module(uintptr_t address);

Frame frame_at(uintptr_t address);

/// Null if the module has no record in the trace. Safe in a signal handler.
const ModuleRecord* module_record(uint32_t id);

/// For the child of a fork, while its parent's trace is still mapped.
void copy_modules_to_new_trace();

/// Whether the executable has a probe of its own linked in. Works before scan_modules.
bool executable_has_linked_probe();

}  // namespace assay::probe
