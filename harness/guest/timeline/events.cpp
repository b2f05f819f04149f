#include <unistd.h>

#include <cstdio>

#include "harness/guest/timeline/open_run.hpp"
#include "harness/guest/timeline/state.hpp"

namespace assay::timeline {

// Makes an OpenRun safe to share between threads.
class EventRecorder::Recording {
 public:
  Recording(std::string path, Sources sources) : path_(std::move(path)), sources_(std::move(sources)) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  ~Recording() {
    // A forked child that exits must not end its parent's run.
    if (!run_ || ::getpid() != run_owner_) return;
    try {
      run_->abandon_all();
      run_->finish();
    } catch (const std::exception& error) {
      std::fprintf(stderr, "assay::timeline: %s\n", error.what());
    }
  }

  void begin_run(Run run) {
    const std::lock_guard lock(mutex_);
    if (run_) throw Error("begin_run while a run is open: call end_run first");
    const std::string path = detail::indexed_path(path_, run.index);
    run_.emplace(path, std::move(run), take_sample(Capture::wall_time, sources_));
    run_owner_ = ::getpid();
  }

  void end_run() {
    const std::lock_guard lock(mutex_);
    if (!run_) throw Error("end_run while no run is open: call begin_run first");
    run_->finish();
    run_.reset();
  }

  // Calls `act` with the open run. `event` is for the error if there is none.
  template <class Act>
  void with_run(const char* call, std::optional<std::int64_t> event, Act act) {
    const std::lock_guard lock(mutex_);
    if (!run_) {
      const std::string subject = event ? " of event " + std::to_string(*event) : "";
      throw Error(call + subject + " while no run is open: call begin_run first");
    }
    act(*run_);
  }

  // The clocks are read first, so that waiting for the lock moves no boundary.
  void cross(std::int64_t event, detail::Boundary boundary, std::initializer_list<Count> counts = {}) {
    const detail::Crossing crossing{take_sample(Capture::process_cpu | Capture::thread_cpu, sources_),
                                    detail::this_thread().number};
    with_run(detail::kBoundaryNames[boundary], event,
             [&](detail::OpenRun& run) { run.cross(event, boundary, crossing, counts); });
  }

 private:
  const std::string path_;
  const Sources sources_;
  std::mutex mutex_;
  std::optional<detail::OpenRun> run_;
  pid_t run_owner_ = 0;
};

EventRecorder::EventRecorder(std::string path, Sources sources) {
  if (!path.empty()) recording_ = std::make_unique<Recording>(std::move(path), std::move(sources));
}

EventRecorder::EventRecorder(EventRecorder&&) noexcept = default;
EventRecorder& EventRecorder::operator=(EventRecorder&&) noexcept = default;
EventRecorder::~EventRecorder() = default;

void EventRecorder::begin_run(Run run) {
  if (recording_) recording_->begin_run(std::move(run));
}

void EventRecorder::set_metadata(std::string_view key, std::string_view value) {
  if (!recording_) return;
  recording_->with_run("set_metadata", std::nullopt,
                       [&](detail::OpenRun& run) { run.set_metadata(key, value); });
}

void EventRecorder::begin(std::int64_t event) {
  if (recording_) recording_->cross(event, detail::kBegin);
}

void EventRecorder::submit(std::int64_t event) {
  if (recording_) recording_->cross(event, detail::kSubmit);
}

void EventRecorder::device_start(std::int64_t event) {
  if (recording_) recording_->cross(event, detail::kDeviceStart);
}

void EventRecorder::device_end(std::int64_t event) {
  if (recording_) recording_->cross(event, detail::kDeviceEnd);
}

void EventRecorder::end(std::int64_t event, std::initializer_list<Count> counts) {
  if (recording_) recording_->cross(event, detail::kEnd, counts);
}

void EventRecorder::count(std::int64_t event, std::string_view name, std::int64_t value) {
  if (!recording_) return;
  recording_->with_run("a count", event, [&](detail::OpenRun& run) { run.count(event, {name, value}); });
}

void EventRecorder::abandon(std::int64_t event) {
  if (recording_) recording_->with_run("abandon", event, [&](detail::OpenRun& run) { run.abandon(event); });
}

void EventRecorder::end_run() {
  if (recording_) recording_->end_run();
}

std::string measured_events_path() {
  static std::atomic<int> paths = 0;
  const std::string journal = detail::state().journal.open();
  return journal.empty() ? journal : journal + ".events-" + std::to_string(++paths) + ".csv";
}

}  // namespace assay::timeline
