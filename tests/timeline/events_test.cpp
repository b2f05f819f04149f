#include <thread>

#include "evidence/base/json/codec.hpp"
#include "evidence/observation/events_manifest.hpp"
#include "tests/timeline/support.hpp"

namespace assay::timeline {
namespace {

class Events : public Recording {
 protected:
  using Row = std::map<std::string, std::string>;

  std::vector<Row> rows() const {
    const auto lines = split_lines(read_file(path("out/e.csv")));
    const auto columns = split(lines.at(0), ',');
    std::vector<Row> all(lines.size() - 1);
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto cells = split(lines[i + 1], ',');
      EXPECT_EQ(cells.size(), columns.size());
      for (std::size_t column = 0; column < columns.size(); ++column)
        all[i][columns[column]] = cells.at(column);
    }
    return all;
  }

  EventsManifest manifest() const {
    return json::decode<EventsManifest>(json::parse(read_file(path("out/e.csv.manifest.json"))));
  }

  void pass(std::int64_t steady_ns, std::int64_t process_ns, std::int64_t thread_ns) {
    machine.now_ns += steady_ns;
    machine.process_cpu_ns += process_ns;
    machine.thread_cpu_ns += thread_ns;
  }

  void finish_submitted(std::int64_t event) {
    recorder.device_start(event);
    recorder.device_end(event);
    recorder.end(event);
  }

  EventRecorder recorder{path("out/e.csv"), machine.sources()};
};

TEST_F(Events, ARowHoldsEveryPhase) {
  recorder.begin_run();
  pass(5, 1, 1);
  recorder.begin(42);
  pass(100, 90, 80);
  recorder.count(42, "items_in", 12);
  recorder.submit(42);
  pass(20, 2, 1);
  recorder.device_start(42);
  pass(3000, 4, 3);
  recorder.device_end(42);
  pass(400, 350, 300);
  recorder.end(42, {{"results_out", 0}});
  EXPECT_FALSE(fs::exists(path("out/e.csv")));
  recorder.end_run();

  const Row expected{{"event", "42"},
                     {"begin_ns", "1005"},
                     {"device_end_ns", "4125"},
                     {"begin_offset_ns", "5"},
                     {"submit_offset_ns", "105"},
                     {"device_start_offset_ns", "125"},
                     {"end_offset_ns", "3525"},
                     {"total_ns", "3520"},
                     {"cpu_before_ns", "100"},
                     {"queue_delay_ns", "20"},
                     {"device_ns", "3000"},
                     {"wait_ns", "3020"},
                     {"cpu_after_ns", "400"},
                     {"process_cpu_before_ns", "90"},
                     {"thread_cpu_before_ns", "80"},
                     {"process_cpu_after_ns", "350"},
                     {"thread_cpu_after_ns", "300"},
                     {"submit_process_cpu_ns", "91"},
                     {"items_in", "12"},
                     {"results_out", "0"}};
  EXPECT_THAT(rows(), ElementsAre(testing::IsSupersetOf(expected)));
}

TEST_F(Events, TheManifestIsJsonWhateverTheText) {
  timeline::Run run;
  run.metadata = {{"seed", "7"}, {"quote\"\\", "tab\t é \xFF \xED\xA0\x80"}};
  run.device = {"GPU", 0, std::int64_t{80} << 30, "12.4", std::nullopt};
  recorder.begin_run(run);
  recorder.set_metadata("seed", "8");
  recorder.end_run();
  const std::map<std::string, std::string> metadata{{"seed", "8"},
                                                    {"quote\"\\", "tab\t é \uFFFD \uFFFD\uFFFD\uFFFD"}};
  EXPECT_EQ(manifest().metadata, metadata);
  EXPECT_EQ(manifest().schema, "assay.events-manifest/1");
  EXPECT_EQ(manifest().events_file, "e.csv");
  EXPECT_EQ(manifest().device.ordinal, 0);
  EXPECT_EQ(manifest().device.memory_bytes, std::int64_t{80} << 30);
  EXPECT_FALSE(manifest().device.runtime_version);
  EXPECT_EQ(manifest().event_count, 0);
}

TEST_F(Events, ACallOutOfOrderNamesEventAndStateAndChangesNothing) {
  EXPECT_THAT(error_of([&] { recorder.begin(7); }), AllOf(HasSubstr("event 7"), HasSubstr("no run is open")));
  recorder.begin_run();
  EXPECT_THROW(recorder.begin_run(), Error);
  const std::array calls{&EventRecorder::begin, &EventRecorder::submit, &EventRecorder::device_start,
                         &EventRecorder::device_end};
  const std::array states{"not in flight", "begun", "submitted", "running on the device"};
  for (std::size_t next = 0; next < calls.size(); ++next) {
    const auto names_both = AllOf(HasSubstr("event 7"), HasSubstr(states.at(next)));
    for (const auto wrong : calls) {
      if (wrong == calls.at(next)) continue;
      EXPECT_THAT(error_of([&] { (recorder.*wrong)(7); }), names_both);
    }
    EXPECT_THAT(error_of([&] { recorder.end(7); }), names_both);
    (recorder.*calls.at(next))(7);
  }
  EXPECT_THAT(error_of([&] { recorder.end_run(); }), HasSubstr("event 7 is done on the device"));
  EXPECT_THAT(error_of([&] { recorder.end(7, {{"items_in", 1}, {"hits", 2}}); }), HasSubstr("'hits'"));
  recorder.end(7);
  recorder.end_run();
  EXPECT_EQ(rows().at(0).at("items_in"), "");
  EXPECT_EQ(manifest().event_count, 1);
}

TEST_F(Events, AClockGoingBackwardsIsAnErrorThatCanBeOutlived) {
  recorder.begin_run();
  pass(-1, 0, 0);
  EXPECT_THAT(error_of([&] { recorder.begin(3); }), HasSubstr("backwards"));
  pass(1, 0, 0);
  recorder.begin(3);
  for (const auto& clock :
       {std::pair(&machine.now_ns, "monotonic"), std::pair(&machine.process_cpu_ns, "process CPU"),
        std::pair(&machine.thread_cpu_ns, "thread CPU")}) {
    --*clock.first;
    EXPECT_THAT(error_of([&] { recorder.submit(3); }),
                AllOf(HasSubstr("event 3, which is begun"), HasSubstr(clock.second)));
    ++*clock.first;
  }
  recorder.submit(3);
  finish_submitted(3);
  recorder.end_run();
  EXPECT_EQ(rows().at(0).at("total_ns"), "0");
}

TEST_F(Events, TwoThreadsCpuClocksAreNeverCompared) {
  recorder.begin_run();
  pass(0, 0, 900);
  recorder.begin(1);
  recorder.submit(1);
  std::thread([&] {
    pass(0, 0, -800);
    recorder.device_start(1);
    recorder.device_end(1);
  }).join();
  pass(0, 6, 850);
  recorder.end(1);
  recorder.end_run();
  EXPECT_EQ(rows().at(0).at("thread_cpu_before_ns"), "0");
  EXPECT_EQ(rows().at(0).at("thread_cpu_after_ns"), "");
  EXPECT_EQ(rows().at(0).at("process_cpu_after_ns"), "6");
}

TEST_F(Events, ManyAreInFlightFromManyThreads) {
  recorder = EventRecorder(path("out/e.csv"));
  recorder.begin_run();
  for (int event = 0; event < 1000; ++event) recorder.begin(event);
  std::vector<std::thread> threads(4);
  for (int first = 0; first < 4; ++first) {
    threads[first] = std::thread([this, first] {
      for (int event = first; event < 1000; event += 4) recorder.submit(event);
      for (int event = first; event < 1000; event += 4) finish_submitted(event);
    });
  }
  for (auto& thread : threads) thread.join();
  recorder.end_run();
  std::set<std::string> events;
  for (const Row& row : rows()) events.insert(row.at("event"));
  EXPECT_EQ(events.size(), 1000);
  EXPECT_EQ(manifest().event_count, 1000);
}

TEST_F(Events, DestructionEndsTheRunAndCountsWhatWasInFlight) {
  recorder.begin_run();
  for (const int event : {1, 2, 3}) recorder.begin(event);
  recorder.submit(1);
  finish_submitted(1);
  recorder.abandon(2);
  recorder = EventRecorder();
  EXPECT_EQ(rows().size(), 1);
  EXPECT_EQ(manifest().abandoned_count, 2);
  EXPECT_EQ(std::distance(fs::directory_iterator(path("out")), {}), 2);
}

TEST_F(Events, AFailedEndOfRunCanBeMadeAgain) {
  recorder.begin_run();
  fs::create_directory(path("out/e.csv.manifest.json"));
  EXPECT_THAT(error_of([&] { recorder.end_run(); }), HasSubstr("e.csv.manifest.json"));
  fs::remove(path("out/e.csv.manifest.json"));
  recorder.end_run();
  EXPECT_EQ(manifest().event_count, 0);
}

TEST_F(Events, CountsNeedNamesOfTheirOwn) {
  EXPECT_THAT(error_of([&] { recorder.begin_run({.counts = {"a,b"}}); }), HasSubstr("letters"));
  EXPECT_THAT(error_of([&] { recorder.begin_run({.counts = {"total_ns"}}); }), HasSubstr("another column"));
}

TEST_F(Events, WithoutAPathNoCallDoesAnything) {
  Sources sources;
  sources.steady_time_ns = []() -> std::int64_t { throw Error("the clock was read"); };
  recorder = EventRecorder(measured_events_path(), sources);
  EXPECT_FALSE(recorder.is_active());
  EXPECT_NO_THROW({
    finish_submitted(1);
    recorder.begin_run();
    recorder.begin(1);
    recorder.count(1, "unknown", 1);
    recorder.end_run();
  });
}

}  // namespace
}  // namespace assay::timeline
