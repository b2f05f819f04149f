#include "harness/runner/progress.hpp"

#include <fmt/format.h>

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

// It forecasts nothing: the time to a verdict depends on the very change that is not yet known.
std::optional<std::string> extension_notice(const Pacer& pacer, const Allowance& allowance, Seconds spent) {
  if (allowance.time || allowance.pairs) return std::nullopt;
  const bool are_pairs_slow = pacer.least_time(allowance) > kUsualTime * 1.2;
  if (!are_pairs_slow && spent <= kUsualTime + Seconds(1)) return std::nullopt;
  const Experiment& standing = pacer.standing();
  const char* cause = are_pairs_slow                                        ? "pairs are slow"
                      : lacks_precision(standing) || !standing.max_slowdown ? "not yet precise enough"
                                                                            : "still undecided";
  return fmt::format(
      "{}, so measuring goes beyond the usual {:g} s, for up to {:g} minutes. --time sets a limit.", cause,
      kUsualTime.count(), kLongestTime.count() / 60);
}

void Progress::announce_extension(const Pacer& pacer, const Allowance& allowance, Seconds spent) {
  const auto notice = has_announced_extension_ ? std::nullopt : extension_notice(pacer, allowance, spent);
  if (!notice) return;
  has_announced_extension_ = true;
  line_.clear();
  fmt::print(stderr, "assay: {}: {}\n", printable(case_name_), *notice);
}

}  // namespace assay
