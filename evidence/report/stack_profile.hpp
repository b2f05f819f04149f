// The one shape from which the folded, pprof and speedscope formats are written.
#pragma once

#include "evidence/observation/call_stacks.hpp"
#include "evidence/report/report.hpp"

namespace assay {

struct StackQuantity {
  std::string name;  // as pprof shows it: "samples", "cpu"
  std::string unit;  // "count", "nanoseconds" or "bytes"

  bool operator==(const StackQuantity&) const = default;
};

struct StackRow {
  int stack = 0;
  std::vector<std::int64_t> values;  // one for each quantity
};

struct StackProfile {
  std::string name;  // the case's
  CallStacks named;
  std::vector<StackQuantity> quantities;
  std::size_t weight = 0;  // the quantity that viewers show first
  std::size_t folded = 0;  // the quantity of the folded format
  std::vector<StackRow> rows;
  std::int64_t duration_ns = 0;
  double divisor = 1;  // values are sums over so many repetitions or calls, and are shown per one
};

// For other tools to read: no unit, grouping or exponent, and no decimals that are not needed.
std::string format_plain_number(double value);

// One for each case that has a profile. Throws Error if none has, or if they count different things.
std::vector<StackProfile> stack_profiles(const Report& report, const ReportOptions& options);

}  // namespace assay
