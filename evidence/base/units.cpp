#include "evidence/base/units.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <span>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

struct Suffix {
  std::string_view name;
  double factor;
};

// A non-negative number followed by one of `suffixes`.
std::optional<double> parse_quantity(std::string_view text, std::initializer_list<Suffix> suffixes) {
  text = trim(text);
  for (const auto& suffix : suffixes) {
    if (!text.ends_with(suffix.name)) continue;
    const auto number = parse_number(trim(text.substr(0, text.size() - suffix.name.size())));
    if (number && *number >= 0 && std::isfinite(*number * suffix.factor)) return *number * suffix.factor;
  }
  return std::nullopt;
}

constexpr std::array<Suffix, 4> kTimeUnits{{{"ns", 1}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}}};
constexpr std::array<Suffix, 4> kByteUnits{{{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}}};
constexpr std::array<Suffix, 4> kCountUnits{{{"", 1}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}}};

// The largest of `suffixes`, given in rising order, of which `value` has at least `least`.
const Suffix& suffix_for(double value, std::span<const Suffix> suffixes, double least) {
  const Suffix* chosen = suffixes.data();
  for (const auto& suffix : suffixes) {
    if (std::abs(value) >= suffix.factor * least) chosen = &suffix;
  }
  return *chosen;
}

// Three significant digits.
std::string format_quantity(double value, std::span<const Suffix> suffixes) {
  const Suffix& suffix = suffix_for(value, suffixes, 0.9995);
  const double scaled = value / suffix.factor;
  const int decimals = std::abs(scaled) >= 99.95 || scaled == 0 ? 0 : std::abs(scaled) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", scaled, decimals, suffix.name);
}

PrintedNumber with_four_digits(double value, std::span<const Suffix> suffixes) {
  constexpr double kRoundsToOne = 0.99995;
  constexpr double kMostDecimals = 15;
  const Suffix& suffix = suffix_for(value, suffixes, kRoundsToOne);
  const double scaled = value / suffix.factor;
  const double magnitude = std::floor(std::log10(std::abs(scaled) / kRoundsToOne));
  const int decimals =
      std::isfinite(magnitude) ? static_cast<int>(std::clamp(3 - magnitude, 0.0, kMostDecimals)) : 0;
  const std::string digits = fmt::format("{:.{}f}", scaled, decimals);
  return {suffix.name.empty() ? digits : fmt::format("{} {}", digits, suffix.name),
          parse_number(digits).value_or(scaled) * suffix.factor};
}

// But for the error of a few multiplications.
bool is_whole_below(double value, double limit) {
  return std::abs(value) < limit && std::abs(value - std::round(value)) <= 1e-12 * std::abs(value);
}

}  // namespace

Seconds parse_duration(std::string_view text) {
  const auto seconds = parse_quantity(text, {{"ns", 1e-9},
                                             {"us", 1e-6},
                                             {"µs", 1e-6},
                                             {"ms", 1e-3},
                                             {"s", 1},
                                             {"m", 60},
                                             {"min", 60},
                                             {"h", 3600}});
  if (!seconds)
    throw Error("'{}' is not a duration; write it with a unit, as in 250ms, 10s or 5m", printable(text));
  return Seconds(*seconds);
}

double parse_bytes(std::string_view text) {
  const auto bytes = parse_quantity(text, {{"", 1},
                                           {"B", 1},
                                           {"kB", 1e3},
                                           {"KB", 1e3},
                                           {"MB", 1e6},
                                           {"GB", 1e9},
                                           {"KiB", 0x1p10},
                                           {"MiB", 0x1p20},
                                           {"GiB", 0x1p30}});
  if (!bytes) throw Error("'{}' is not a size; write it as in 4096, 64KiB, 200MiB or 1GB", printable(text));
  return *bytes;
}

double parse_percent(std::string_view text) {
  const auto percent = parse_quantity(text, {{"%", 1}});
  if (!percent) throw Error("'{}' is not a percentage; write it as in 2% or 0.5%", printable(text));
  return *percent / 100;
}

std::string format_ns(double nanoseconds) { return format_quantity(nanoseconds, kTimeUnits); }

std::string format_bytes(double bytes) {
  if (std::abs(bytes) < 1024 && bytes == std::round(bytes)) return fmt::format("{:.0f} B", bytes);
  return format_quantity(bytes, kByteUnits);
}

std::string format_count(double count) {
  if (std::abs(count) >= 1e6) return format_quantity(count, kCountUnits);
  return fmt::format("{:.6g}", count);
}

std::string format_change(double ratio) {
  const double percent = (ratio - 1) * 100;
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 9.995 ? 2 : 1);
}

PrintedNumber precise_ns(double nanoseconds) { return with_four_digits(nanoseconds, kTimeUnits); }

PrintedNumber precise_bytes(double bytes) {
  if (is_whole_below(bytes, 1024)) return {fmt::format("{:.0f} B", bytes), std::round(bytes)};
  return with_four_digits(bytes, kByteUnits);
}

PrintedNumber precise_count(double count) {
  if (is_whole_below(count, 1e6)) return {fmt::format("{:.0f}", count), std::round(count)};
  return with_four_digits(count, kCountUnits);
}

}  // namespace assay
