#include <cmath>
#include <random>

#include "evidence/sections/timeline/repetition.hpp"
#include "evidence/sections/timeline/timeline_summary.hpp"
#include "evidence/sections/timeline/tracks.hpp"
#include "evidence/stats/descriptive.hpp"
#include "tests/timeline/support.hpp"

namespace assay {
namespace {

TimelineLog log_of(const RepetitionTimeline& repetition) {
  TimelinePool pool;
  pool.add(repetition);
  return pool.log();
}

TEST(Durations, PercentilesAreExactOrWithinATenthOfAPercent) {
  std::mt19937_64 random(3);
  for (const int count : {1, 2, 17, 4000, 60'000}) {
    std::array<DurationTally, 2> parts;
    stats::Values values;
    for (int i = 0; i < count; ++i) {
      const auto value = static_cast<std::int64_t>(random() >> (30 + random() % 30));
      parts.at(i % 100 == 0 ? 0 : 1).add(value);
      values.push_back(value);
    }
    parts[0].merge(parts[1]);
    const DurationSeries series = parts[0].to_series(SeriesKind::zone, "z");
    EXPECT_EQ(series.rounded, count > 4096);
    EXPECT_EQ(series_count(series), count);
    EXPECT_EQ(series.max_ns, *std::max_element(values.begin(), values.end()));
    EXPECT_DOUBLE_EQ(series.total_ns / count, stats::mean(values));
    for (const double fraction : {0.0, 0.1, 0.5, 0.99, 1.0}) {
      const double exact = stats::quantile_in_place(values, fraction);
      EXPECT_NEAR(series_quantile(series, fraction), exact, exact * (series.rounded ? 1e-3 : 1e-12));
    }
  }
}

TEST(SeriesMetric, NamesMayHoldColons) {
  const std::map<std::string, std::pair<std::string, double>> expected{
      {"zone:a", {"a", 40}},
      {"zone:a:median", {"a", 20}},
      {"zone:a:p75", {"a", 55}},
      {"zone:a:total", {"a", 120}},
      {"mark:a:min", {"a", 10}},
      {"zone:std::max", {"std::max", 40}},
      {"zone:std::max:max", {"std::max", 90}},
      {"zone:io:parse", {"io:parse", 40}},
      {"phase:up.wait", {"up.wait", 40}}};
  DurationTally tally;
  for (const int duration : {10, 20, 90}) tally.add(duration);
  for (const auto& [text, meaning] : expected) {
    const SeriesMetric metric = parse_series_metric(text).value();
    EXPECT_EQ(std::pair(metric.name, series_value(tally.to_series(metric.kind, ""), metric)), meaning)
        << text;
  }
  EXPECT_FALSE(parse_series_metric("counter:zone"));
  EXPECT_THAT(timeline::error_of([] { parse_series_metric("phase:devise"); }), testing::HasSubstr("device"));
  EXPECT_ANY_THROW(parse_series_metric("zone:a:p100"));
}

TEST(Repetition, AMetricSurvivesTooManyNamesButNotDrops) {
  const SeriesMetric metric = parse_series_metric("zone:last").value();
  RepetitionTimeline repetition({metric}, false);
  for (int i = 0; i < 1200; ++i) repetition.add_zone({{}, repetition.zone_series(std::to_string(i)), 0, 1});
  repetition.add_zone({{}, repetition.zone_series("last"), 0, 77});
  EXPECT_EQ(repetition.value_of(metric), 77);
  const TimelineLog log = log_of(repetition);
  EXPECT_EQ(std::ssize(log.series) + log.unlisted, 1201);
  EXPECT_GT(log.unlisted, 0);
  repetition.counts().dropped = 1;
  EXPECT_FALSE(repetition.value_of(metric));
}

TEST(Repetition, ThinningKeepsTheOuterZoneAndThePeak) {
  RepetitionTimeline repetition({}, true);
  const int inner = repetition.zone_series("inner");
  for (int i = 0; i < 60'000; ++i) {
    repetition.add_zone({{}, inner, 10 * i, 10 * i + 5});
    repetition.add_memory({1, 10 * i, 1000, i == 33'333 ? 999 : 5});
  }
  repetition.add_zone({{}, repetition.zone_series("outer"), 0, 600'000});
  const TimelineLog log = log_of(repetition);
  const std::vector<Track> tracks = tracks_of(log);
  ASSERT_EQ(tracks.size(), 1);
  EXPECT_EQ(tracks[0].spans.front().name, "outer");
  EXPECT_EQ(tracks[0].spans.back().depth, 1);
  EXPECT_EQ(std::ssize(tracks[0].spans) + log.detail.omitted, 60'001);
  EXPECT_LT(log.detail.memory.size(), 11'000);
  EXPECT_THAT(log.detail.memory, testing::Contains(testing::Field(&MemoryReading::rss_kb, 999)));
  EXPECT_EQ(summarise_timeline(log).series.at(1).n, 60'000);
}

TEST(Tracks, SpansNeverCross) {
  std::mt19937_64 random(4);
  RepetitionTimeline repetition({}, true);
  for (int i = 0; i < 300; ++i) {
    SeenEvent event{{}, "", i};
    std::int64_t time_ns = random() % 5000;
    for (auto& boundary : event.boundaries_ns) boundary = time_ns += random() % 40;
    repetition.add_zone({{}, repetition.zone_series("z"), event.boundaries_ns[0], event.boundaries_ns[4]});
    repetition.add_event(event);
  }
  const TimelineLog log = log_of(repetition);
  std::size_t spans = 0;
  for (const Track& track : tracks_of(log)) {
    spans += track.spans.size();
    for (const TrackSpan& a : track.spans) {
      const auto crosses = [&](const TrackSpan& b) {
        const std::int64_t a_end = a.start_ns + a.duration_ns;
        return a.start_ns < b.start_ns && b.start_ns < a_end && a_end < b.start_ns + b.duration_ns;
      };
      ASSERT_TRUE(std::none_of(track.spans.begin(), track.spans.end(), crosses)) << track.name;
    }
  }
  EXPECT_EQ(spans, 300 * 7);  // the zone, the event, its four steps, and the device's own
}

TEST(TimelineLog, OneThatContradictsItselfIsRefused) {
  RepetitionTimeline repetition({}, true);
  repetition.add_zone({{}, repetition.zone_series("z"), 0, 5});
  repetition.add_event({});
  repetition.add_mark({});
  EXPECT_NO_THROW(check_timeline(log_of(repetition)));
  const std::vector<void (*)(TimelineLog&)> damages{
      [](TimelineLog& log) { log.series[0].counts.clear(); },
      [](TimelineLog& log) { log.series[0].counts[0] = -1; },
      [](TimelineLog& log) { log.series[0].min_ns = 6; },
      [](TimelineLog& log) { log.detail.lanes[0].zone_series[0] = 99; },
      [](TimelineLog& log) { log.detail.lanes[0].zone_start_ns.clear(); },
      [](TimelineLog& log) { log.detail.events[0].boundaries_ns.pop_back(); },
      [](TimelineLog& log) { log.detail.marks[0].lane = 1; }};
  for (const auto damage : damages) {
    TimelineLog log = log_of(repetition);
    damage(log);
    EXPECT_ANY_THROW(summarise_timeline(log));
  }
}

}  // namespace
}  // namespace assay
