#pragma once

#include "harness/runner/shape.hpp"

namespace assay {

struct PendingPair;

// How the harness runs a pairing. What the rules know of it is in evidence/gate/pairing.hpp.
struct PairingDriver {
  void (*drive)(PendingPair& pair) = nullptr;
  Length usual_length = Length::normal;
};

// Throws Error for a pairing that only describes imported results.
PairingDriver driver_of(Pairing pairing);

// Each is defined in a file of its own.
void drive_alternate(PendingPair& pair);
void drive_duet(PendingPair& pair);
void drive_lockstep(PendingPair& pair);
void drive_relay(PendingPair& pair);

}  // namespace assay
