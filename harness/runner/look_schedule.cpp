#include "harness/runner/look_schedule.hpp"

#include <algorithm>

namespace assay {

bool LookSchedule::end_pair(Seconds now) {
  last_pair_ = now - now_;
  now_ = now;
  return now >= next_look_;
}

void LookSchedule::end_look(Seconds now) {
  constexpr double kPartMoreSamples = 0.3;  // fewer would seldom change the answer
  constexpr double kSamplingPerLook = 4;
  next_look_ = now + std::max(kPartMoreSamples * now, kSamplingPerLook * (now - now_));
  now_ = now;
}

}  // namespace assay
