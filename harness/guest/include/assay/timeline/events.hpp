// The phases of events whose work is handed to a device: a GPU, a worker thread, another machine.
#pragma once

#include <assay/timeline/sample.hpp>
#include <initializer_list>
#include <map>
#include <memory>
#include <vector>

namespace assay::timeline {

// Leave out what is not known.
struct Device {
  std::optional<std::string> name;
  std::optional<int> ordinal;
  std::optional<std::int64_t> memory_bytes;
  std::optional<std::string> driver_version;
  std::optional<std::string> runtime_version;
};

struct Run {
  // Tells the phases of several recorders apart in evidence: "upload" gives phase:upload.device.
  std::string name;

  // Your own keys: configuration, versions, seed.
  std::map<std::string, std::string> metadata;
  Device device;

  // The columns for your own counts. A name is made of letters, digits and underscores.
  std::vector<std::string> counts = {"items_in", "results_out"};

  // Fills the IndexPattern in the recorder's path, if it has one. Without an index the path is taken as it
  // is.
  std::optional<std::int64_t> index;
};

struct Count {
  std::string_view name;
  std::int64_t value = 0;
};

// Writes one CSV row per event to `path`, and the run's metadata to `path` + ".manifest.json".
//
// Each event goes begin, submit, device_start, device_end, end. Any number may be in flight, and each call
// may come from any thread. A call out of order, or a clock that goes backwards, throws an Error that names
// the event and its state; the call then has no effect, and the recorder stays usable.
class EventRecorder {
 public:
  // With an empty path, every call does nothing.
  explicit EventRecorder(std::string path = {}, Sources sources = {});
  EventRecorder(EventRecorder&&) noexcept;
  EventRecorder& operator=(EventRecorder&&) noexcept;

  // Ends an open run, abandoning the events in flight. If that fails it says so on standard error.
  ~EventRecorder();

  bool is_active() const noexcept { return recording_ != nullptr; }

  // Throws Error at once if the files cannot be written.
  void begin_run(Run run = {});

  // Adds or replaces a key of the open run's metadata.
  void set_metadata(std::string_view key, std::string_view value);

  void begin(std::int64_t event);
  void submit(std::int64_t event);  // call it before the device can see the work
  void device_start(std::int64_t event);
  void device_end(std::int64_t event);
  void end(std::int64_t event, std::initializer_list<Count> counts = {});

  // Sets one of Run::counts for an event in flight.
  void count(std::int64_t event, std::string_view name, std::int64_t value);

  // Gives up an event in flight. It gets no row, and the manifest counts it.
  void abandon(std::int64_t event);

  // Puts both files in place, each whole. Throws Error if an event is in flight or writing fails; the run is
  // then still open, and nothing is lost.
  void end_run();

 private:
  class Recording;
  std::unique_ptr<Recording> recording_;
};

// Under `assay`, a new temporary path; otherwise empty. A recorder with this path works only while measured.
std::string measured_events_path();

}  // namespace assay::timeline
