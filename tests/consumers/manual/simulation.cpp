#include <assay/causal.hpp>
#include <assay/timeline.hpp>

#include "work.hpp"

int main() {
  assay::timeline::enable();
  assay::timeline::EventRecorder recorder("out/events.csv");
  recorder.begin_run({});
  for (int id = 0; id < 50; ++id) {
    ASSAY_ZONE("propagate");
    const assay::timeline::Zone solve("solve");
    recorder.begin(id);
    recorder.submit(id);
    recorder.device_start(id);
    work(100'000);
    recorder.device_end(id);
    recorder.end(id);
    ASSAY_PROGRESS("events");
  }
  recorder.end_run();
  assay::timeline::write_csv("out/marks.csv");
}
