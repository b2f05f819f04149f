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

void check_schedule(const ExperimentLog& log, std::int64_t seed) {
  std::map<Pairing, std::size_t> seen;
  for (std::size_t i = 0; i < log.pairs.size(); ++i) {
    const Pair& pair = log.pairs[i];
    if (pair.first != first_in_pair(seed, pair.pairing, seen[pair.pairing]++)) {
      throw Error("observations.json: the order of pairs[{}] does not follow from the seed", i);
    }
  }
}

}  // namespace assay
