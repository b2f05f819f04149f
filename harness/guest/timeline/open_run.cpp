#include "harness/guest/timeline/open_run.hpp"

#include <algorithm>

#include "harness/guest/timeline/state.hpp"

namespace assay::timeline::detail {
namespace {

Error event_error(std::int64_t id, std::string_view call, const std::string& state,
                  const std::string& problem) {
  return Error(std::string(call) + " of event " + std::to_string(id) + ", which is " + state + ": " +
               problem);
}

std::string state_of(const Event& event) {
  constexpr std::array kStates{"not in flight", "begun", "submitted", "running on the device",
                               "done on the device"};
  return kStates.at(event.crossed);
}

void check_clock(const Event& event, const char* clock, std::optional<std::int64_t> before,
                 std::optional<std::int64_t> now) {
  if (!before || !now || *now >= *before) return;
  throw event_error(event.id, kBoundaryNames[event.crossed], state_of(event),
                    std::string("the ") + clock + " clock went backwards, from " + std::to_string(*before) +
                        " to " + std::to_string(*now) + " ns");
}

void check_clocks(const Event& event, const Crossing& now) {
  for (std::size_t i = event.crossed; i-- > 0;) {
    const Crossing& before = event.at[i];
    check_clock(event, "monotonic", before.sample.steady_time_ns, now.sample.steady_time_ns);
    check_clock(event, "process CPU", before.sample.process_cpu_ns, now.sample.process_cpu_ns);
    if (before.thread != now.thread) continue;
    check_clock(event, "thread CPU", before.sample.thread_cpu_ns, now.sample.thread_cpu_ns);
  }
}

}  // namespace

OpenRun::OpenRun(const std::string& path, Run run, const Sample& start)
    : run_(std::move(run)),
      header_(events_header(run_)),
      file_name_(path.substr(path.rfind('/') + 1)),
      events_(path),
      manifest_(path + ".manifest.json"),
      totals_{start} {
  events_.pending() = header_;
  state().journal.open();
}

void OpenRun::set_metadata(std::string_view key, std::string_view value) {
  run_.metadata[std::string(key)] = value;
}

Event& OpenRun::in_flight(std::int64_t id, std::string_view call) {
  const auto found = in_flight_.find(id);
  if (found == in_flight_.end()) {
    throw event_error(id, call, "not in flight", "it has not begun, or has already ended");
  }
  return found->second;
}

std::size_t OpenRun::column_of(const Event& event, std::string_view count) const {
  const auto found = std::find(run_.counts.begin(), run_.counts.end(), count);
  if (found == run_.counts.end()) {
    throw event_error(event.id, "a count", state_of(event),
                      "'" + std::string(count) + "' is not in Run::counts");
  }
  return found - run_.counts.begin();
}

void OpenRun::begin_event(std::int64_t id, const Crossing& crossing) {
  Event event{id};
  if (is_sealed_) throw event_error(id, "begin", state_of(event), "the run is ending; call end_run again");
  check_clock(event, "monotonic", totals_.start.steady_time_ns, crossing.sample.steady_time_ns);
  event.counts.resize(run_.counts.size());
  event.at[event.crossed++] = crossing;
  in_flight_.emplace(id, std::move(event));
}

void OpenRun::cross(std::int64_t id, Boundary boundary, const Crossing& crossing,
                    std::initializer_list<Count> counts) {
  if (boundary == kBegin && !in_flight_.contains(id)) return begin_event(id, crossing);
  Event& event = in_flight(id, kBoundaryNames[boundary]);
  if (boundary != event.crossed) {
    throw event_error(id, kBoundaryNames[boundary], state_of(event),
                      std::string("the next call must be ") + kBoundaryNames[event.crossed]);
  }
  check_clocks(event, crossing);
  for (const Count& count : counts) column_of(event, count.name);

  for (const Count& count : counts) event.counts[column_of(event, count.name)] = count.value;
  event.at[event.crossed++] = crossing;
  if (boundary != kEnd) return;
  end_event(event);
  in_flight_.erase(id);
}

void OpenRun::end_event(const Event& event) {
  append_event_row(event, totals_.start.steady_time_ns, events_.pending());
  state().journal.add("event", [&](CsvRow& row) { fill_journal_row(event, run_, row); });
  ++totals_.events;
  try {
    if (events_.is_worth_flushing()) events_.flush();
  } catch (const Error&) {
    // The rows stay in memory. If the disk is still full at end_run, that call says so.
  }
}

void OpenRun::count(std::int64_t id, const Count& count) {
  Event& event = in_flight(id, "a count");
  event.counts[column_of(event, count.name)] = count.value;
}

void OpenRun::abandon(std::int64_t id) {
  in_flight(id, "abandon");
  in_flight_.erase(id);
  ++totals_.abandoned;
}

void OpenRun::abandon_all() {
  totals_.abandoned += std::ssize(in_flight_);
  in_flight_.clear();
}

void OpenRun::finish() {
  if (!in_flight_.empty()) {
    const Event& first = in_flight_.begin()->second;
    throw Error("end_run while event " + std::to_string(first.id) + " is " + state_of(first) + " (" +
                std::to_string(in_flight_.size()) + " in flight): end or abandon each event first");
  }
  const std::string manifest = manifest_json(run_, totals_, file_name_);
  events_.commit();
  is_sealed_ = true;
  manifest_.rewrite(manifest);
  manifest_.commit();
  state().journal.add("manifest", [&](CsvRow& row) { row.text(manifest); });
}

}  // namespace assay::timeline::detail
