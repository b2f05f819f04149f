#include "harness/runner/pairings/pairing_table.hpp"

#include "evidence/base/error.hpp"

namespace assay {

// A pairing without a row does not compile.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
PairingDriver driver_of(Pairing pairing) {
  switch (pairing) {
    case Pairing::alternate:
      return {drive_alternate, Length::normal};
    case Pairing::duet:
      return {drive_duet, Length::normal};
    case Pairing::lockstep:
      return {drive_lockstep, Length::brief};
    case Pairing::relay:
      return {drive_relay, Length::normal};
    case Pairing::unpaired:
      break;
  }
  throw Error("the pairing {} describes imported results, and cannot be run", name_of(pairing));
}
#pragma GCC diagnostic pop

}  // namespace assay
