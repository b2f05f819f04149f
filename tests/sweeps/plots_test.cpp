#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/html/chart_html.hpp"
#include "evidence/report/sweep_text.hpp"
#include "evidence/report/sweep_view.hpp"
#include "tests/sweeps/made_up_sweep.hpp"

namespace assay {
namespace {

std::string terminal_text(const Sweep& sweep, const ReportOptions& options = {}) {
  return sweeps_text({sweep}, Unit::nanoseconds, Detail::full, options);
}

Sweep crossing_sorts() {
  return MadeUpSweep{.sizes = sizes_from(4, 4, 5), .band = 0.3}
      .add("insertion", [](double n) { return n * n; })
      .add("merge\x1b[2J", [](double n) { return 32 * n; })
      .only();
}

TEST(SweepText, HasBandsAndSaysWhatThePlotShows) {
  const std::string text = terminal_text(crossing_sorts(), {.width = 140});
  for (const char* part : {"Along n (log-log)", "░", "Grows as n^2.00", "Grows as n^1.00",
                           "overtakes A (insertion {n}) between n=16 and 64, at about 32."})
    EXPECT_THAT(text, testing::HasSubstr(part));
}

TEST(SweepText, HasEscapesOnlyInColour) {
  EXPECT_FALSE(contains(terminal_text(crossing_sorts()), "\x1b"));
  const std::string coloured = terminal_text(crossing_sorts(), {.colour = true});
  EXPECT_TRUE(contains(coloured, "\x1b[36mA\x1b[0m"));
  EXPECT_FALSE(contains(coloured, "\x1b[2J"));
}

TEST(SweepText, AnySweepFitsTheWidth) {
  EXPECT_TRUE(rc::check([] {
    const auto sizes = *rc::gen::nonEmpty(rc::gen::container<std::set<int>>(rc::gen::inRange(-5, 40)));
    MadeUpSweep made_up{{sizes.begin(), sizes.end()}, *rc::gen::element<std::string>("n", "threads")};
    made_up.sizes.push_back(*rc::gen::element(41.0, 1e12));
    for (int curves = *rc::gen::inRange(1, 11); curves > 0; --curves) {
      made_up.add(std::to_string(curves),
                  [](double) { return *rc::gen::element(0.0, -3.0, 1e-9, 5.0, 5.0, 7e3, 1e13); });
    }
    const int width = *rc::gen::inRange(60, 141);
    const Sweep sweep = made_up.only();
    for (const std::string& line : split_lines(terminal_text(sweep, {.width = width})))
      RC_ASSERT(abbreviate(line, width) == line);
    RC_ASSERT(!contains(chart_html(SweepView(sweep, Unit::bytes).values_chart()), "nan"));
  }));
}

TEST(SweepTable, ATieIsNotAGuess) {
  MadeUpSweep made_up{{1, 2, 3}};
  made_up.add("a", [](double n) { return n; }).add("b", [](double) { return 2.001; });
  made_up.alternatives[2].value = Estimate{3};
  const Sweep sweep = made_up.only();
  std::vector<std::string> best;
  const Table table = SweepView(sweep, Unit::count).table();
  for (const auto& row : table.rows) best.push_back(row[1]);
  EXPECT_THAT(best, testing::ElementsAre("A", "A, B", "B?"));
}

TEST(SweepText, ADamagedSweepIsAnError) {
  Sweep sweep = crossing_sorts();
  sweep.crossovers[0].to = 2;
  EXPECT_THROW(terminal_text(sweep), Error);
}

TEST(Chart, GeometricSizesAreEvenlySpacedAndTicksAreRound) {
  const Sweep sweep = crossing_sorts();
  const Chart chart = SweepView(sweep, Unit::nanoseconds).values_chart();
  EXPECT_DOUBLE_EQ(chart.x_ticks.at(1).position, 0.25);
  EXPECT_EQ(chart.y_ticks.back().label, "1.00 ms");
  EXPECT_DOUBLE_EQ(chart.y_ticks.back().position, chart.y.position(1e6));
}

}  // namespace
}  // namespace assay
