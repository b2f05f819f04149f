// Workloads on a clock of their own, so that every duration is known whatever the machine's load.
//
//   timeline_scenarios SCENARIO [SCALE]

#include <sys/wait.h>
#include <unistd.h>

#include <assay/timeline.hpp>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace {

namespace timeline = assay::timeline;

std::int64_t now_ns = 5'000'000'000'000;
std::int64_t rss_kb = 1000;
std::int64_t scale = 1;

timeline::Options scripted() {
  timeline::Options options;
  options.sources.steady_time_ns = [] { return now_ns; };
  options.sources.memory = [] { return timeline::Memory{50'000, rss_kb}; };
  return options;
}

void spend_us(const char* zone, std::int64_t microseconds) {
  ASSAY_ZONE(zone);
  now_ns += microseconds * 1000;
}

// Two events in flight. The device takes 3 ms for each, times the scale.
void run_events() {
  timeline::EventRecorder recorder(timeline::measured_events_path(), scripted().sources);
  timeline::Run run;
  run.metadata = {{"seed", "7"}};
  run.device.name = "scripted";
  recorder.begin_run(run);
  for (const int event : {1, 2}) {
    recorder.begin(event);
    now_ns += 100'000;
    recorder.submit(event);
  }
  for (const int event : {1, 2}) {
    recorder.device_start(event);
    now_ns += 3'000'000 * scale;
    recorder.device_end(event);
  }
  for (const int event : {1, 2}) recorder.end(event, {{"items_in", 10}});
}

// The zone "solve" takes 1, 2, ... 101 us, times the scale.
void known() {
  timeline::mark("start", "size=3,kind=<b>");
  {
    const timeline::MemoryZone zone("all");
    for (int i = 1; i <= 101; ++i) spend_us("solve", i * scale);
    rss_kb = 4000;
  }
  std::thread([] {
    timeline::set_thread_tag("worker %d: ", 1);
    spend_us("</script><img src=x>", 50);
    timeline::mark("idle");
  }).join();
  run_events();
  rss_kb = 2500;
  timeline::mark("done");
}

void cleared() {
  spend_us("solve", 1);
  timeline::clear();
  spend_us("solve", 3);
}

void forks() {
  spend_us("parent", 1);
  const pid_t child = ::fork();
  if (child == 0) {
    spend_us("child", 2);
    timeline::hand_over();
    ::_exit(0);
  }
  ::waitpid(child, nullptr, 0);
}

void vanishes() {
  spend_us("solve", 1);
  ::_exit(0);
}

void many() {
  for (int i = 0; i < 200'000; ++i) spend_us("solve", 1);
}

void overflows() {
  timeline::Options options = scripted();
  options.max_spill_bytes = 0;
  timeline::enable(options);
  for (int i = 0; i < 100; ++i) spend_us("solve", 1);
}

void writes() {
  timeline::enable(scripted());
  known();
  timeline::write_csv("marks.csv");
}

// Neither enables recording nor injects a clock.
struct OutsideMain {
  OutsideMain() { ASSAY_ZONE("before main"); }
  ~OutsideMain() { ASSAY_ZONE("after main"); }
};

const auto outside_main = std::getenv("OUTSIDE_MAIN") != nullptr ? std::make_unique<OutsideMain>() : nullptr;

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> scenarios{
      {"known", known}, {"cleared", cleared},     {"forks", forks},  {"vanishes", vanishes},
      {"many", many},   {"overflows", overflows}, {"writes", writes}};
  if (argc < 2) return 0;
  try {
    if (argc > 2) scale = std::stoll(argv[2]);
    if (timeline::is_enabled()) timeline::enable(scripted());
    scenarios.at(argv[1])();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
