#pragma once

#include "evidence/observation/observations.hpp"

namespace assay {

inline constexpr std::string_view kWhyLibraryTimes =
    "Google Benchmark has to time this case itself (it is threaded, manually timed or has a MinTime, or the "
    "library is "
    "linked statically without assay_add_benchmarks)";

struct PairingChoice {
  Pairing pairing = Pairing::alternate;
  std::string reason;
  // `auto` may fall back from a fine pairing to alternate, so the two split the error rates between them.
  double share_of_error = 1;
  bool may_fall_back = false;
  bool concurrency_would_help = false;
};

// The pairing behind the experiment's ratio: the one asked for, or the most precise one that is valid. It
// depends on the warm-ups, and on later pairs only once `fell_back_after` is set.
PairingChoice choose_pairing(const Observations& observations);

// Why the workload cannot be paired like this at all, as a clause; absent if it can.
std::optional<std::string> obstacle_to(Pairing pairing, const Observations& observations);

}  // namespace assay
