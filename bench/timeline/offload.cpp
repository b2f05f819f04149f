// A simulation that hands each event's photons to a worker thread, as it might to a GPU, and prepares the
// next events meanwhile.
//
//   timeline_offload [EVENTS [FOLDER]]
//
// With a folder it writes marks.csv, events.csv and a manifest there. Without one it records only under
// `assay`.

#include <algorithm>
#include <assay/timeline.hpp>
#include <cmath>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <mutex>
#include <random>
#include <thread>

namespace {

namespace timeline = assay::timeline;

constexpr unsigned kSeed = 42;
constexpr int kEventsInFlight = 3;

struct Batch {
  int event = 0;
  std::vector<double> photons;  // the distance that each has left to travel
};

// An empty optional tells the receiver to stop.
class Channel {
 public:
  void send(std::optional<Batch> batch) {
    const std::lock_guard<std::mutex> lock(mutex_);
    batches_.push_back(std::move(batch));
    has_batch_.notify_one();
  }

  std::optional<Batch> receive() {
    std::unique_lock<std::mutex> lock(mutex_);
    has_batch_.wait(lock, [&] { return !batches_.empty(); });
    std::optional<Batch> batch = std::move(batches_.front());
    batches_.pop_front();
    return batch;
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_batch_;
  std::deque<std::optional<Batch>> batches_;
};

Batch generate(int event, std::mt19937& random) {
  ASSAY_ZONE("generate");
  Batch batch{event, std::vector<double>(10'000 + random() % 20'000)};
  for (double& distance : batch.photons) distance = static_cast<double>(random() % 1000) / 10;
  return batch;
}

void propagate(Batch& batch) {
  ASSAY_ZONE("propagate");
  for (int bounce = 0; bounce < 4; ++bounce) {
    ASSAY_ZONE("bounce");
    for (double& distance : batch.photons) distance -= 12 * std::abs(std::sin(distance));
  }
}

void run_device(timeline::EventRecorder& recorder, Channel& requests, Channel& results) {
  timeline::set_thread_tag("worker %d: ", 0);
  timeline::mark("started");
  while (std::optional<Batch> batch = requests.receive()) {
    recorder.device_start(batch->event);
    propagate(*batch);
    recorder.device_end(batch->event);
    results.send(std::move(batch));
  }
}

void collect_hits(const Batch& batch, std::vector<double>& hits) {
  ASSAY_ZONE("collect hits");
  std::copy_if(batch.photons.begin(), batch.photons.end(), std::back_inserter(hits),
               [](double distance) { return distance < 0; });
}

std::vector<double> simulate(int events, timeline::EventRecorder& recorder) {
  const timeline::MemoryZone zone("simulate");
  Channel requests;
  Channel results;
  std::thread device([&] { run_device(recorder, requests, results); });
  std::mt19937 random(kSeed);
  std::vector<double> hits;
  for (int begun = 0, ended = 0; ended < events;) {
    if (begun < events && begun - ended < kEventsInFlight) {
      recorder.begin(begun);
      Batch batch = generate(begun, random);
      recorder.count(begun, "items_in", static_cast<std::int64_t>(batch.photons.size()));
      recorder.submit(begun++);
      requests.send(std::move(batch));
    } else if (const std::optional<Batch> batch = results.receive()) {
      const std::size_t before = hits.size();
      collect_hits(*batch, hits);
      recorder.end(batch->event, {{"results_out", static_cast<std::int64_t>(hits.size() - before)}});
      if (++ended % 10 == 0) timeline::mark("progress", "events=" + std::to_string(ended));
    }
  }
  requests.send(std::nullopt);
  device.join();
  return hits;
}

void run(int events, const std::string& folder) {
  if (!folder.empty()) timeline::enable();
  timeline::mark("start", "events=" + std::to_string(events));

  timeline::EventRecorder recorder(folder.empty() ? timeline::measured_events_path()
                                                  : folder + "/events.csv");
  timeline::Run description;
  description.metadata = {{"seed", std::to_string(kSeed)}, {"in_flight", std::to_string(kEventsInFlight)}};
  description.device.name = "worker thread";
  recorder.begin_run(description);
  const std::vector<double> hits = simulate(events, recorder);
  recorder.end_run();

  timeline::mark("done");
  if (!folder.empty()) timeline::write_csv(folder + "/marks.csv");
  std::printf("%zu hits in %d events\n", hits.size(), events);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? std::stoi(argv[1]) : 40, argc > 2 ? argv[2] : "");
    return 0;
  } catch (const std::logic_error&) {
    std::fprintf(stderr, "usage: timeline_offload [EVENTS [FOLDER]]\n");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "timeline_offload: %s\n", error.what());
  }
  return 2;
}
