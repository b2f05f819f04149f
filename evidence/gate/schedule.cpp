#include "evidence/gate/schedule.hpp"

#include "evidence/base/error.hpp"
#include "evidence/gate/pairing.hpp"
#include "evidence/stats/random.hpp"

namespace assay {
namespace {

enum Stream : std::uint64_t { kSoloStream, kFineStream, kWarmupStream, kFirstRoundStream };

Arm draw_arm(std::int64_t seed, std::uint64_t stream, std::size_t index) {
  return stats::balanced_flip(seed, stream, index) ? Arm::subject : Arm::reference;
}

}  // namespace

Arm first_in_warmup(std::int64_t seed, std::size_t index) { return draw_arm(seed, kWarmupStream, index); }

Arm first_in_pair(std::int64_t seed, Pairing pairing, std::size_t index) {
  return draw_arm(seed, is_solo(pairing) ? kSoloStream : kFineStream, index);
}

Arm first_in_round(std::int64_t seed, std::size_t pair_index, std::size_t round) {
  return draw_arm(seed, kFirstRoundStream + pair_index, round);
}

Offsets offsets_of_pair(std::int64_t seed, std::size_t pair_index) {
  constexpr int kStep = 16;  // what a stack and malloc are aligned to
  constexpr int kStepsInPage = 256;
  const std::uint64_t bits = stats::splitmix64(~static_cast<std::uint64_t>(seed), pair_index);
  return {static_cast<int>(bits % kStepsInPage) * kStep,
          static_cast<int>(bits / kStepsInPage % kStepsInPage) * kStep};
}

void check_schedule(const ExperimentLog& log, std::int64_t seed) {
  std::map<Pairing, std::size_t> seen;
  for (std::size_t i = 0; i < log.pairs.size(); ++i) {
    const Pair& pair = log.pairs[i];
    if (pair.first != first_in_pair(seed, pair.pairing, seen[pair.pairing]++)) {
      throw Error("observations.json: the order of pairs[{}] does not follow from the seed", i);
    }
    const bool is_linked = log.layouts && pair.layout >= 0 && pair.layout < std::ssize(log.layouts->linked);
    if ((log.layouts || pair.layout) && !is_linked)
      throw Error("observations.json: pairs[{}] did not run in one of the layouts that were linked", i);
  }
}

}  // namespace assay
