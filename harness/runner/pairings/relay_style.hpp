#pragma once

#include <chrono>

#include "evidence/base/units.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

struct RelayStyle {
  std::chrono::microseconds turn{1000};
  bool on_one_core = false;
  Seconds longest_wait =
      Seconds::max();  // an arm that waits for longer is taken to wait for its stopped partner
};

// For the experiment's next relay pair. It rests on earlier pairs only, so choosing it is safe.
RelayStyle relay_style_for(const Observations& observations);

}  // namespace assay
