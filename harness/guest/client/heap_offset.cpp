// Linked into the programs of matched layouts, which may be written in C. Address randomisation moves the
// heap by whole pages only, so without this every process would give its blocks the same places in a page.

#include <cstdlib>

#include "harness/guest/wire/protocol.hpp"

// The link line asks for this symbol. It also keeps the block reachable.
extern "C" {
void* assay_heap_offset = nullptr;
}

namespace {

[[gnu::constructor(101)]] void shift_heap() {
  const char* bytes = std::getenv(assay::protocol::kHeapOffsetVariable);
  if (bytes != nullptr) assay_heap_offset = std::malloc(std::strtoul(bytes, nullptr, 10));
}

}  // namespace
