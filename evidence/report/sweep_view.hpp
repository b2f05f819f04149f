#pragma once

#include <functional>
#include <span>

#include "evidence/report/chart.hpp"
#include "evidence/report/tables.hpp"
#include "evidence/studies/sweeps/sweep.hpp"

namespace assay {

// Makes a user's text fit to stand in a sentence of some format.
using NameQuoter = std::function<std::string(std::string_view)>;

// Short and printable.
std::string plain_name(std::string_view name);

// What every format shows of a sweep. Curves are known by letters, since commands are long and start alike.
class SweepView {
 public:
  // The sweep must outlive it. Throws Error if the sweep contradicts itself, as damaged evidence may.
  SweepView(const Sweep& sweep, Unit unit, NameQuoter quote = plain_name);

  // "Along n, with threads=2".
  std::string title() const;

  struct Curve {
    std::string key;  // empty if it is the only one
    std::string name;
    std::string finding;  // its growth or its speed-up, in sentences; may be empty
  };

  // Charts and the table show the first kMostChartLines. Where there are more, those that win come first.
  std::vector<Curve> curves() const;

  // Sentences on the whole sweep, such as where the winner changes.
  std::vector<std::string> findings() const;

  Chart values_chart() const;
  // The speed-ups, or else each curve over the best. Absent if there are neither.
  std::optional<Chart> relative_chart() const;

  // A row for each size.
  Table table() const;

 private:
  std::string key_of(std::size_t curve) const;
  std::string setting(const std::string& at) const;
  std::string growth_text(const SweepCurve& curve) const;
  std::string speedup_text(const SweepCurve& curve) const;
  std::string crossover_text(const Crossover& crossover) const;
  std::string unchanged_winner_text() const;
  const SweepPlace* place_of(std::size_t curve, double size) const;
  std::string leaders_at(double size) const;
  std::vector<std::string> cells_of(std::size_t curve, const SweepPoint& point) const;
  std::span<const std::size_t> shown() const;
  Chart chart_of(
      Chart chart,
      const std::function<std::optional<Estimate>(std::size_t, const SweepPoint&)>& value_of) const;

  const Sweep& sweep_;
  Unit unit_;
  NameQuoter quote_;
  std::vector<std::size_t> order_;  // indices of curves
};

// "1.02 (0.98 to 1.05)", with a sign if it is a change.
std::string exponent_text(const Estimate& exponent, bool is_change);

}  // namespace assay
