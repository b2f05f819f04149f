#include "evidence/studies/ranking/borrowed_checks.hpp"

#include <cmath>
#include <map>

#include "evidence/gate/loop_check.hpp"
#include "evidence/gate/ratio.hpp"

namespace assay {
namespace {

constexpr double kMostBorrowedDoubt = 0.25;

// The sum of unbroken log ratios along some checks, whose noises are independent.
struct CheckedWay {
  double log_ratio = 0;
  double squared_doubt = 0;
};

// The least doubtful way to each alternative that has a useful one.
std::map<std::size_t, CheckedWay> checked_ways_from(std::size_t start, std::span<const Meeting> meetings) {
  std::map<std::size_t, CheckedWay> ways{{start, {}}};
  const auto extend = [&](std::size_t from, std::size_t to, double log_ratio, double doubt) {
    if (!ways.contains(from)) return false;
    const CheckedWay way{ways.at(from).log_ratio + log_ratio, ways.at(from).squared_doubt + doubt * doubt};
    const double known = ways.contains(to) ? ways.at(to).squared_doubt : std::pow(kMostBorrowedDoubt, 2);
    if (way.squared_doubt < known) ways[to] = way;
    return way.squared_doubt < known;
  };
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const Meeting& each : meetings) {
      const auto& unbroken = each.unbroken_ratio;
      if (!unbroken || !unbroken->is_bounded() || !unbroken->above(0)) continue;
      const double log_ratio = std::log(unbroken->estimate);
      const double doubt = std::log(*unbroken->high / *unbroken->low) / 2;
      has_grown |= extend(each.baseline, each.candidate, log_ratio, doubt);
      has_grown |= extend(each.candidate, each.baseline, -log_ratio, doubt);
    }
  }
  return ways;
}

}  // namespace

std::optional<Estimate> borrow_loop_check(const Meeting& own, std::span<const Meeting> meetings) {
  if (!own.ratio || own.ratio->scale != Scale::ratio || own.ratio->estimate <= 0) return std::nullopt;
  const auto ways = checked_ways_from(own.baseline, meetings);
  if (!ways.contains(own.candidate)) return std::nullopt;
  const double unbroken = ways.at(own.candidate).log_ratio;
  const double doubt = std::sqrt(ways.at(own.candidate).squared_doubt);
  const double restarted = std::log(own.ratio->estimate);
  const bool agrees =
      std::abs(unbroken - restarted) <= doubt + allowed_loop_gap_in_ranking(restarted, kNewestEdition);
  if (!agrees || std::abs(unbroken) <= doubt || unbroken * restarted <= 0) return std::nullopt;
  return Estimate{bounded_exp(unbroken), bounded_exp(unbroken - doubt), bounded_exp(unbroken + doubt)};
}

void lend_loop_checks(std::span<Meeting> meetings) {
  for (Meeting& each : meetings) {
    if (each.lacks_only_loop_check) each.borrowed_check = borrow_loop_check(each, meetings);
    if (each.borrowed_check) each.is_borne_out = each.shows_a_lead = true;
  }
}

}  // namespace assay
