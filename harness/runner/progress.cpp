#include "harness/runner/progress.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/gate/precision.hpp"

namespace assay {
namespace {

std::string standing_text(const Ratio& ratio, Unit unit) {
  const auto shown = [&](double value) {
    return ratio.scale == Scale::ratio ? format_change(value)
                                       : (value >= 0 ? "+" : "") + format_value(value, unit);
  };
  std::string interval = "no interval";
  if (ratio.is_bounded()) {
    interval = *ratio.low == *ratio.high ? "exact" : shown(*ratio.low) + " to " + shown(*ratio.high);
  } else if (ratio.low || ratio.high) {
    interval = ratio.low ? "at least " + shown(*ratio.low) : "at most " + shown(*ratio.high);
  }
  return fmt::format("{} ({})", shown(ratio.estimate), interval);
}

}  // namespace

void Progress::show(const std::string& state) {
  line_.show(fmt::format("{}: {}", abbreviate(case_name_, 30), state));
}

void Progress::warming_up() {
  if (line_.is_due()) show("warming up");
}

void Progress::measuring(const Pacer& pacer, Seconds spent) {
  if (!line_.is_due()) return;
  const Experiment& standing = pacer.standing();
  show(fmt::format("{:.1f} s, {}, {}{}", spent.count(), name_of(pacer.pairing()),
                   counted(pacer.pairs(), "pair"),
                   standing.ratio ? ", " + standing_text(*standing.ratio, standing.unit) : ""));
}

void Progress::experimenting(Seconds spent) {
  if (line_.is_due()) show(fmt::format("{:.1f} s of experiments", spent.count()));
}

void Progress::linking() {
  if (line_.is_due()) show("linking layouts");
}

void Progress::profiling() {
  if (line_.is_due()) line_.show(case_name_ + ": profiling");
}

void Progress::announce_extension(const Pacer& pacer, const Allowance& allowance, Seconds spent) {
  if (allowance.time || has_announced_extension_) return;
  const Seconds least = pacer.least_time(allowance);
  const bool are_pairs_slow = least > kUsualTime * 1.2;
  const bool is_overtime = spent > kUsualTime + Seconds(1) && !allowance.pairs;
  if (!are_pairs_slow && !is_overtime) return;
  has_announced_extension_ = true;
  line_.clear();
  const Experiment& standing = pacer.standing();
  const double more_s =
      std::max({(least - spent).count(), standing.more_time_to_decide_s.value_or(0),
                std::min(more_time_for_precision(standing).value_or(0), (kLongestTime - spent).count())});
  const char* cause = are_pairs_slow              ? "pairs are slow"
                      : lacks_precision(standing) ? "not yet precise enough"
                                                  : "still undecided";
  fmt::print(stderr, "assay: {}: {}; expect about {} more. --time sets a limit.\n", printable(case_name_),
             cause, format_ns(std::max(more_s, 1.0) * 1e9));
}

}  // namespace assay
