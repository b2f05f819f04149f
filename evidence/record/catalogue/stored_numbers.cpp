// FROZEN: released records hold what these write. A new edition gets a new function.
#include "evidence/record/catalogue/stored_numbers.hpp"

#include <fmt/format.h>

#include <cmath>

namespace assay {
namespace {

// Three significant digits in the largest unit that fits. Each unit is `step` times the one before.
std::string in_units(double value, double first, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  double factor = first;
  for (; unit + 1 != units.end() && std::abs(value) >= factor * step * 0.9995; ++unit) factor *= step;
  const double size = std::abs(value / factor);
  return fmt::format("{:.{}f} {}", value / factor,
                     size >= 99.95 || size == 0 ? 0
                     : size >= 9.995            ? 1
                                                : 2,
                     *unit);
}

std::string stored_ns(double value) { return in_units(value, 1, 1000, {"ns", "µs", "ms", "s"}); }

std::string stored_bytes(double value) {
  const bool is_whole = std::abs(value) < 1024 && value == std::round(value);
  return is_whole ? fmt::format("{:.0f} B", value) : in_units(value, 1, 1024, {"B", "KiB", "MiB", "GiB"});
}

std::string stored_count(double value) {
  return std::abs(value) >= 1e6 ? in_units(value, 1e6, 1000, {"M", "G", "T"}) : fmt::format("{:.6g}", value);
}

std::string stored_change(double ratio) {
  return fmt::format("{:+.{}f}%", (ratio - 1) * 100, std::abs((ratio - 1) * 100) < 9.995 ? 2 : 1);
}

std::string plain_digits(std::int64_t value) { return std::to_string(value); }

// "1234", but "12,345".
std::string grouped_digits(std::int64_t value) {
  std::string digits = std::to_string(value);
  if (value < 10'000) return digits;
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

}  // namespace

NumberFormats stored_number_formats(const Edition& edition) {
  return {stored_ns, stored_bytes, stored_count, stored_change,
          edition.number == 1 ? plain_digits : grouped_digits};
}

}  // namespace assay
