#include "evidence/base/units.hpp"

#include <cmath>
#include <initializer_list>
#include <optional>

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

// Three significant digits in the largest of `suffixes`, given in rising order, that fits.
std::string format_quantity(double value, std::initializer_list<Suffix> suffixes) {
  const Suffix* chosen = suffixes.begin();
  for (const auto& suffix : suffixes) {
    if (std::abs(value) >= suffix.factor * 0.9995) chosen = &suffix;
  }
  const double scaled = value / chosen->factor;
  const int decimals = std::abs(scaled) >= 99.95 || scaled == 0 ? 0 : std::abs(scaled) >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f} {}", scaled, decimals, chosen->name);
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

std::string format_ns(double nanoseconds) {
  return format_quantity(nanoseconds, {{"ns", 1}, {"µs", 1e3}, {"ms", 1e6}, {"s", 1e9}});
}

std::string format_bytes(double bytes) {
  if (std::abs(bytes) < 1024 && bytes == std::round(bytes)) return fmt::format("{:.0f} B", bytes);
  return format_quantity(bytes, {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}});
}

std::string format_count(double count) {
  if (std::abs(count) >= 1e6) return format_quantity(count, {{"M", 1e6}, {"G", 1e9}, {"T", 1e12}});
  return fmt::format("{:.6g}", count);
}

std::string format_change(double ratio) {
  const double percent = (ratio - 1) * 100;
  return fmt::format("{:+.{}f}%", percent, std::abs(percent) < 9.995 ? 2 : 1);
}

}  // namespace assay
