#pragma once

#include <initializer_list>

#include "harness/guest/timeline/event_row.hpp"
#include "harness/guest/timeline/manifest.hpp"
#include "harness/guest/timeline/output_file.hpp"

namespace assay::timeline::detail {

// One run of an EventRecorder, from begin_run to end_run. Not thread-safe. A call that throws Error has
// changed nothing.
class OpenRun {
 public:
  OpenRun(const std::string& path, Run run, const Sample& start);

  void set_metadata(std::string_view key, std::string_view value);
  void cross(std::int64_t id, Boundary boundary, const Crossing& crossing,
             std::initializer_list<Count> counts);
  void count(std::int64_t id, const Count& count);
  void abandon(std::int64_t id);
  void abandon_all();
  void finish();

 private:
  Event& in_flight(std::int64_t id, std::string_view call);
  void begin_event(std::int64_t id, const Crossing& crossing);
  void end_event(const Event& event);
  std::size_t column_of(const Event& event, std::string_view count) const;

  Run run_;
  std::string header_;
  std::string file_name_;
  OutputFile events_;
  OutputFile manifest_;
  RunTotals totals_;
  std::map<std::int64_t, Event> in_flight_;
  bool is_sealed_ = false;  // the CSV is in place, and only the manifest is still to write
};

}  // namespace assay::timeline::detail
