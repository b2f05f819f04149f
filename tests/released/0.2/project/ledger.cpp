// ledger FOLDER: posts entries on two threads, and writes its marks and events into FOLDER.
#include <assay/causal.hpp>
#include <assay/heap.hpp>
#include <assay/timeline.hpp>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "digest.hpp"

namespace timeline = assay::timeline;

namespace {

std::mutex book_lock;
std::vector<std::string> book;

[[gnu::noinline]] void post(std::uint64_t entry) {
  ASSAY_ZONE("post");
  const assay::HeapRegion region("post");
  const std::lock_guard lock(book_lock);
  book.emplace_back(100 + digest(entry, 100'000) % 100, 'x');
}

void serve(int entries) {
  for (int entry = 0; entry < entries; ++entry) {
    ASSAY_LATENCY("entry");
    post(digest(entry, 50'000));
    {
      ASSAY_WAIT("disk");
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    ASSAY_PROGRESS("entries");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const std::string folder = argv[1];
  timeline::enable();
  timeline::mark("opened", "entries=200");
  timeline::EventRecorder recorder(folder + "/events.csv");
  timeline::Run run;
  run.metadata = {{"seed", "42"}};
  recorder.begin_run(run);
  recorder.begin(1);
  recorder.submit(1);
  std::thread worker([&] {
    timeline::set_thread_tag("worker %d: ", 1);
    recorder.device_start(1);
    serve(100);
    recorder.device_end(1);
  });
  serve(100);
  worker.join();
  recorder.end(1, {{"items_in", 100}, {"results_out", 100}});
  recorder.end_run();
  timeline::mark("closed");
  timeline::write_csv(folder + "/marks.csv");
  std::printf("entries %zu\n", book.size());
} catch (const timeline::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
