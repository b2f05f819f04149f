#pragma once

#include "evidence/base/units.hpp"

namespace assay {

// When to look at the samples so far, and when to stop taking them. All times count from the start of
// sampling, and include the looks.
class LookSchedule {
 public:
  explicit LookSchedule(Seconds limit) : limit_(limit) {}

  // Notes that a pair has ended, and says whether a look is due.
  bool end_pair(Seconds now);
  // Looking names every new stack. The next look waits until this one is a small part of the time.
  void end_look(Seconds now);
  // Whether another pair like the last would end within the limit.
  bool has_time_for_pair() const { return now_ + last_pair_ <= limit_; }

 private:
  Seconds limit_;
  Seconds now_{};
  Seconds last_pair_{};
  Seconds next_look_{0.5};
};

}  // namespace assay
