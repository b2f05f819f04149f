#pragma once

// Curves with bands, laid out once for the terminal and for HTML. Positions run from 0 to 1, from the left
// and from the bottom.

#include "evidence/observation/metric.hpp"
#include "evidence/stats/estimate.hpp"

namespace assay {

enum class ChartValues { amount, ratio, speedup };

struct ChartPoint {
  std::string at;
  double size = 0;
  Estimate value;
};

struct ChartLine {
  std::string key;  // a letter, or empty for the only line
  std::vector<ChartPoint> points;
};

struct ChartTick {
  double position = 0;
  std::string label;
};

class ChartAxis {
 public:
  ChartAxis() = default;
  ChartAxis(double low, double high, bool is_logarithmic) : low_(low), high_(high), is_log_(is_logarithmic) {}

  // What lies beyond the axis is put at its end.
  double position(double value) const;
  bool is_logarithmic() const { return is_log_; }

  // Up to six round values, rising. Those of bytes are round in powers of two.
  std::vector<double> round_values(bool of_bytes) const;

 private:
  double low_ = 0;
  double high_ = 1;
  bool is_log_ = false;
};

struct Chart {
  std::string title;
  std::string parameter;
  ChartValues kind = ChartValues::amount;
  Unit unit = Unit::count;
  std::vector<ChartLine> lines;
  std::vector<double> marked_sizes;

  // `lay_out_chart` fills in the rest.
  ChartAxis x;
  ChartAxis y;
  std::vector<ChartTick> x_ticks;  // one for each size, whether or not all fit
  std::vector<ChartTick> y_ticks;
  std::vector<ChartPoint> guide;  // no change, or the ideal speed-up

  std::string format(double value) const;
  // "1.20 ms (1.10 ms to 1.30 ms)", or the estimate alone where it has no bounds or no width.
  std::string reading(const Estimate& value) const;
};

inline constexpr std::size_t kMostChartLines = 8;

// Needs a point. An axis is logarithmic where that spreads the points better.
Chart lay_out_chart(Chart chart);

// "+12.0%", and from twice as much "2.50x".
std::string format_factor(double ratio);

}  // namespace assay
