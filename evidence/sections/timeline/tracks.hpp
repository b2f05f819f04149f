// How a timeline is laid out, for the trace and the HTML report alike.
#pragma once

#include "evidence/observation/timeline.hpp"

namespace assay {

struct TrackSpan {
  std::string name;
  std::string_view category;  // "zone", "event", or the phase's name
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  int depth = 0;
  const TimelineEvent* event = nullptr;  // that it is, or is a phase of
};

// A row in which spans nest and never overlap otherwise. Outer spans come before those inside them.
struct Track {
  int process = 1;
  std::string name;
  std::vector<TrackSpan> spans;
  std::vector<const TimelineMark*> marks;
};

// Per process: a track for each thread, and then as many for events and for the device as were busy at once.
// They point into `log`, which is checked first.
std::vector<Track> tracks_of(const TimelineLog& log);

}  // namespace assay
