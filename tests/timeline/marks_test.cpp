#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "evidence/base/text.hpp"
#include "tests/timeline/support.hpp"

namespace assay::timeline {
namespace {

using Marks = Recording;

const std::string kHeaderLine = std::string(kMarksHeader) + "\r\n";

std::vector<std::string> recorded_names() {
  std::vector<std::string> names;
  for (const Record& record : records()) names.push_back(record.name);
  return names;
}

void in_threads(int count, const std::function<void(int)>& work) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(work, i);
  for (auto& thread : threads) thread.join();
}

bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(check() ? 0 : 1);
  int status = -1;
  ::waitpid(child, &status, 0);
  return status == 0;
}

TEST_F(Marks, WhenOffAMarkReadsTheClockAndStoresNothing) {
  disable();
  EXPECT_EQ(to_string(mark("off")), ",1000,,,,");
  { ASSAY_ZONE("off"); }
  { const MemoryZone zone("off"); }
  EXPECT_TRUE(records().empty());
  EXPECT_FALSE(total_rss_change_kb());
}

TEST_F(Marks, ATagPrefixesOnlyItsThreadsMarks) {
  set_thread_tag("w%02d: ", 3);
  mark("a");
  mark("b", Tag::skip);
  std::thread([] { mark("c"); }).join();
  EXPECT_THROW(set_thread_tag("%s", 1), Error);
  mark("d");
  clear_thread_tag();
  mark("e");
  EXPECT_THAT(recorded_names(), ElementsAre("w03: a", "b", "c", "w03: d", "e"));
}

TEST_F(Marks, ComeBackInTimeOrderWithTheirMemoryChanges) {
  for (const auto& [time_ns, rss_kb] : {std::pair(30, 700), std::pair(10, 100), std::pair(20, 900)}) {
    EXPECT_EQ(last_rss_change_kb().has_value(), time_ns == 20);
    machine.now_ns = time_ns;
    machine.rss_kb = rss_kb;
    mark(std::to_string(time_ns));
  }
  EXPECT_THAT(recorded_names(), ElementsAre("10", "20", "30"));
  EXPECT_EQ(last_rss_change_kb(), -200);
  EXPECT_EQ(total_rss_change_kb(), 600);
}

TEST_F(Marks, AreWrittenAsRfc4180WithTheirZones) {
  mark("say \"hi\",\nthen", "a=1,b=2");
  {
    const MemoryZone outer("outer");
    ASSAY_ZONE("=inner");
    machine.now_ns = 1500;
    machine.rss_kb = 450;
  }
  const std::string thread = std::to_string(records().front().thread);
  const std::string written = write_csv(path("new/folder/m-%03d.csv"), {.index = 7});
  EXPECT_EQ(written, path("new/folder/m-007.csv"));
  EXPECT_EQ(read_file(written),
            kHeaderLine + "\"say \"\"hi\"\",\nthen\",1700000000000001,1000,9000,500,\"a=1,b=2\"\r\n" +
                "outer,1700000000000001,1500,9000,450,\"assay.zone_ns=500,assay.thread=" + thread +
                ",assay.rss_change_kb=-50\"\r\n'=inner,,1500,,,\"assay.zone_ns=500,assay.thread=" + thread +
                "\"\r\n");
}

TEST_F(Marks, AppendingKeepsOneHeaderAndReplacingStartsAgain) {
  options.capture = Capture::steady_only;
  enable(options);
  write_file_atomically(path("100%.csv"), "\xEF\xBB\xBF" + kHeaderLine + "old,,1,,,");
  for (const char* name : {"a", "b"}) {
    mark(name);
    write_csv(path("100%.csv"), {.mode = WriteMode::append, .clear = true});
  }
  EXPECT_EQ(read_file(path("100%.csv")),
            "\xEF\xBB\xBF" + kHeaderLine + "old,,1,,,\r\na,,1000,,,\r\nb,,1000,,,\r\n");
  write_csv(path("100%.csv"));
  EXPECT_EQ(read_file(path("100%.csv")), kHeaderLine);
}

TEST_F(Marks, WritingKeepsALinkAndThePermissions) {
  write_file_atomically(path("real.csv"), "old");
  ::chmod(path("real.csv").c_str(), 0600);
  fs::create_symlink("real.csv", path("link.csv"));
  write_csv(path("link.csv"));
  EXPECT_EQ(read_file(path("real.csv")), kHeaderLine);
  EXPECT_EQ(fs::status(path("real.csv")).permissions(), fs::perms(0600));
}

TEST_F(Marks, AFileThatCannotBeUsedStaysUntouched) {
  mark("kept");
  write_file_atomically(path("other.csv"), "x,y\n1,2\n");
  ::mkfifo(path("pipe").c_str(), 0600);
  const CsvOptions append{.mode = WriteMode::append, .clear = true};
  EXPECT_THAT(error_of([&] { write_csv(path("other.csv"), append); }), HasSubstr("first line is not name,"));
  EXPECT_THAT(error_of([&] { write_csv(path("pipe")); }), HasSubstr("not a regular file"));
  EXPECT_THAT(error_of([&] { write_csv(path("other.csv/below.csv")); }), HasSubstr("cannot make the folder"));

  ::chmod(folder.path().c_str(), 0777);
  ::chmod(path("other.csv").c_str(), 0200);
  EXPECT_TRUE(holds_in_child([&] {
    constexpr uid_t kNobody = 65534;
    if (::geteuid() == 0 && ::setuid(kNobody) != 0) return false;
    return contains(error_of([&] { write_csv(path("other.csv")); }), "Permission denied") &&
           contains(error_of([&] { write_csv(path("other.csv"), append); }), "Permission denied");
  }));
  ::chmod(path("other.csv").c_str(), 0600);
  EXPECT_EQ(read_file(path("other.csv")), "x,y\n1,2\n");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 2);
  EXPECT_THAT(recorded_names(), ElementsAre("kept"));
}

TEST_F(Marks, AFullDiskLeavesTheOldFileAndTheRecords) {
  write_csv(path("m.csv"));
  EXPECT_TRUE(holds_in_child([&] {
    const rlimit limit{100, 100};
    ::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &limit);
    mark(std::string(200, 'x'));
    return !error_of([&] { write_csv(path("m.csv"), {.clear = true}); }).empty() && records().size() == 1;
  }));
  EXPECT_EQ(read_file(path("m.csv")), kHeaderLine);
}

TEST_F(Marks, ProcessesThatAppendAtOnceLoseNoRow) {
  std::vector<pid_t> children(4);
  for (pid_t& child : children) {
    child = ::fork();
    if (child != 0) continue;
    for (int i = 0;; ++i) {
      mark("row");
      write_csv(path("m.csv"), {.mode = WriteMode::append, .clear = true});
      if (i == 4) ::_exit(0);
    }
  }
  for (const pid_t child : children) ::waitpid(child, nullptr, 0);
  EXPECT_EQ(split_lines(read_file(path("m.csv"))).size(), 21);
}

TEST_F(Marks, BeyondTheLimitTheyAreCountedAndTheFileSaysSo) {
  options.max_marks = 2;
  enable(options);
  for (int i = 0; i < 5; ++i) mark("m");
  EXPECT_EQ(dropped(), 3);
  write_csv(path("m.csv"), {.clear = true});
  EXPECT_EQ(split_lines(read_file(path("m.csv"))).back(), "assay.dropped,,1000,,,assay.dropped=3");
  EXPECT_EQ(dropped(), 0);
}

TEST_F(Marks, AZonesNameMayBeAReusedBuffer) {
  std::string name;
  for (const char* text : {"ab", "cd", "", "ab"}) {
    name = text;
    const Zone zone(name);
    name = "xx";
  }
  EXPECT_THAT(recorded_names(), ElementsAre("ab", "cd", "", "ab"));
}

TEST_F(Marks, TheMacroRemembersOnlyALiteral) {
  for (const int i : {0, 1}) {
    const char letter[] = {static_cast<char>('a' + i), '\0'};
    { ASSAY_ZONE("literal"); }
    { ASSAY_ZONE(letter); }
    { ASSAY_ZONE("step " + std::to_string(i)); }
    { ASSAY_ZONE(i == 0 ? "x" : "y"); }
  }
  EXPECT_THAT(recorded_names(), ElementsAre("literal", "a", "step 0", "x", "literal", "b", "step 1", "y"));
}

TEST_F(Marks, AZoneMayEndInAnotherThread) {
  auto zone = std::make_unique<Zone>("moved");
  machine.now_ns += 70;
  std::thread([&] { zone.reset(); }).join();
  ASSERT_EQ(records().size(), 1);
  EXPECT_EQ(records().front().zone_ns, 70);
}

TEST_F(Marks, AForkedChildHasItsOwnList) {
  mark("parent");
  { ASSAY_ZONE("zone"); }
  EXPECT_TRUE(holds_in_child([] {
    { ASSAY_ZONE("zone"); }
    return recorded_names() == std::vector<std::string>{"zone"};
  }));
  EXPECT_THAT(recorded_names(), ElementsAre("parent", "zone"));
}

TEST_F(Marks, ManyThreadsZonesComeBackWholeAndInOrder) {
  constexpr int kZones = 50'000;
  options.sources.steady_time_ns = [&] { return ++machine.now_ns; };
  options.zones_per_thread = 65536;  // enough, however late the writer is
  enable(options);
  in_threads(4, [](int thread) {
    for (int i = 0; i < kZones; ++i) ASSAY_ZONE(std::to_string(thread));
    mark("done");
  });
  std::map<std::string, int> counts;
  std::int64_t previous_ns = 0;
  for_each_record([&](const Record& record) {
    ++counts[record.name];
    ASSERT_GT(record.sample.steady_time_ns, previous_ns);
    previous_ns = record.sample.steady_time_ns;
  });
  const std::map<std::string, int> expected{
      {"0", kZones}, {"1", kZones}, {"2", kZones}, {"3", kZones}, {"done", 4}};
  EXPECT_EQ(counts, expected);
  EXPECT_EQ(dropped(), 0);
}

TEST_F(Marks, EveryZoneIsKeptOrCounted) {
  options.zones_per_thread = 64;
  options.max_spill_bytes = 24'000;
  enable(options);
  in_threads(2, [](int) {
    for (int i = 0; i < 20'000; ++i) ASSAY_ZONE("z");
  });
  EXPECT_GE(dropped(), 40'000 - 1000 - 2 * 64);
  EXPECT_EQ(std::ssize(records()) + dropped(), 40'000);
}

TEST_F(Marks, AppendingWhileThreadsRecordWritesEachOnce) {
  options.zones_per_thread = 16384;
  enable(options);
  std::atomic<int> running = 2;
  const auto append = [&] { write_csv(path("m.csv"), {.mode = WriteMode::append, .clear = true}); };
  in_threads(3, [&](int thread) {
    while (thread == 2 && running > 0) append();
    for (int i = 0; thread < 2 && i < 10'000; ++i) {
      ASSAY_ZONE("z");
      if (i % 100 == 0) mark("m");
    }
    --running;
  });
  append();
  EXPECT_EQ(split_lines(read_file(path("m.csv"))).size(), 1 + 2 * 10'100);
}

}  // namespace
}  // namespace assay::timeline
