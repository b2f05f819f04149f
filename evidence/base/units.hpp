#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace assay {

using Seconds = std::chrono::duration<double>;
// No duration that a user gives may be longer.
inline constexpr Seconds kOneYear{365 * 24 * 3600};

// Each parser throws Error with an example of what it takes.
Seconds parse_duration(std::string_view text);  // "250ms", "1.5s", "5m"; also ns, us, µs, min, h
double parse_bytes(std::string_view text);      // "200MiB", "1.5GB", "4096"
double parse_percent(std::string_view text);    // "2%" gives 0.02

std::string format_ns(double nanoseconds);  // "12.3 ms"
std::string format_bytes(double bytes);     // "4.50 MiB"
std::string format_count(double count);     // "12", "0.25", "1.23 M"
std::string format_change(double ratio);    // 1.012 gives "+1.2%"

// A number as it is printed, and what a reader takes that to be.
struct PrintedNumber {
  std::string text;
  double value = 0;
};

// With four significant digits, for figures that a reader may divide: "12.34 ms". Whole counts below a
// million, and whole bytes below 1 KiB, are exact.
PrintedNumber precise_ns(double nanoseconds);
PrintedNumber precise_bytes(double bytes);
PrintedNumber precise_count(double count);

}  // namespace assay
