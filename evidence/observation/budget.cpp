#include "evidence/observation/budget.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

void parse_subject(std::string_view subject, const Metric& compared, Budget& budget) {
  if (subject == "median") {
    budget.statistic = Budget::Statistic::quantile;
  } else if (subject == "mean") {
    budget.statistic = Budget::Statistic::mean;
  } else if (subject == "max") {
    budget.statistic = Budget::Statistic::max;
  } else if (subject.starts_with('p') && parse_number(subject.substr(1))) {
    const double percentile = parse_number(subject.substr(1)).value_or(0);
    if (percentile <= 0 || percentile >= 100) throw Error("a percentile lies between 0 and 100");
    budget.statistic = Budget::Statistic::quantile;
    budget.fraction = percentile / 100;
  } else if (subject == kOutput) {
    budget.metric = compared;
    if (budget.metric.kind != MetricKind::output)
      throw Error("a budget on `output` needs the metric output:REGEX");
  } else {
    budget.metric = parse_metric(subject);
    if (budget.metric.kind == MetricKind::output)
      throw Error("give the regex as the metric, and write the budget on `output`");
  }
}

double parse_limit(std::string_view text, Unit unit) {
  if (unit == Unit::nanoseconds) return parse_duration(text).count() * 1e9;
  if (unit == Unit::bytes) return parse_bytes(text);
  const auto number = parse_number(text);
  if (!number) throw Error("'{}' is not a number", printable(text));
  return *number;
}

}  // namespace

bool Budget::allows(double value) const {
  if (value == limit) return !is_strict;
  return is_minimum == (value > limit);
}

Budget parse_budget(std::string_view text, const Metric& compared) {
  try {
    const auto sign = text.find_last_of("<>");
    if (sign == std::string_view::npos) throw Error("it has no < or >");
    Budget budget{std::string(text)};
    budget.is_minimum = text[sign] == '>';
    budget.is_strict = !text.substr(sign + 1).starts_with('=');
    parse_subject(trim(text.substr(0, sign)), compared, budget);
    budget.limit = parse_limit(trim(text.substr(sign + (budget.is_strict ? 1 : 2))), budget.metric.unit);
    return budget;
  } catch (const Error& error) {
    throw Error("cannot read the budget '{}': {}\nBudgets look like median<5ms, p99<20ms or peak_rss<200MiB.",
                printable(text), error.what());
  }
}

}  // namespace assay
