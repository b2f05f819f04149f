// What only the linked form of the probe has.
#include <elf.h>

#include "harness/guest/probe/core/lifecycle.hpp"

namespace assay::probe {
namespace {

struct LinkedNote {
  Elf64_Nhdr header;
  std::array<char, 8> name;
  uint32_t protocol_version;
};

/// Tells the runner, and a preloaded copy of the probe, that this executable needs no other.
[[gnu::used, gnu::section(".note.assay"), gnu::aligned(4)]] constexpr LinkedNote kLinkedNote = {
    {kLinkedNoteName.size(), sizeof(uint32_t), 1}, kLinkedNoteName, kProtocolVersion};

}  // namespace

const bool kIsLinkedProbe = true;

}  // namespace assay::probe

/// Assay::probe asks the linker for this symbol, which draws the whole probe out of its archive.
extern "C" void assay_probe_link() { assay::probe::start_probe(); }
