#include "evidence/report/wording.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/units.hpp"
#include "evidence/gate/assessment.hpp"
#include "evidence/record/conclusion.hpp"
#include "evidence/record/readings.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/own_frames.hpp"

namespace assay {
namespace {

constexpr std::size_t kWidestNameInSentence = 60;

Wording wording_with(std::string (*name)(std::string_view, std::size_t)) {
  return Wording(NumberFormats{format_ns, format_bytes, format_count, format_change,
                               [](std::int64_t whole) { return std::to_string(whole); }, name});
}

}  // namespace

const Wording& report_wording(bool whole_names) {
  static const Wording with_whole =
      wording_with([](std::string_view name, std::size_t) { return std::string(name); });
  static const Wording with_short = wording_with([](std::string_view name, std::size_t width) {
    return short_name(name, std::min(width, kWidestNameInSentence));
  });
  return whole_names ? with_whole : with_short;
}

Limitations shown_limitations(const Record& record) {
  Limitations shown;
  for (const Limitation& stored : record.limitations) {
    try {
      if (shown.emplace_back(stored).figures) report_wording().word(shown.back());
    } catch (const Error&) {
      shown.back() = stored;
    }
  }
  return shown;
}

std::optional<Limitation> corrected_faults_limitation(const Evidence& evidence) {
  if (evidence.corrected_faults.empty()) return std::nullopt;
  Limitation note("earlier_rules");
  note.text = "An earlier Assay wrote this, with faults that have since been corrected.";
  for (const std::string_view fault : evidence.corrected_faults) note.text.append(" ").append(fault);
  note.remedy = "Measure again to be sure.";
  return note;
}

Limitations shown_limitations(const Evidence& evidence) {
  Limitations shown = shown_limitations(evidence.record);
  if (const auto note = corrected_faults_limitation(evidence)) shown.insert(shown.begin(), *note);
  return shown;
}

std::string shown_conclusion(const Record& record, bool whole_names) {
  try {
    Record shown = record;
    if (auto& rows = shown.sampled_cpu_attribution) rows = shown_hotspots(*rows, 1);
    if (shown.heap) hide_assay_frames(*shown.heap);
    return write_conclusion(shown, report_wording(whole_names));
  } catch (const std::exception&) {
    return record.conclusion;
  }
}

std::string format_ratio(const Experiment& experiment, double value) {
  if (experiment.ratio->scale == Scale::ratio) return format_change(value);
  return (value >= 0 ? "+" : "") + format_value(value, experiment.unit);
}

std::string format_interval(const Experiment& experiment) {
  return report_wording().say("interval", reading_of(experiment));
}

std::string format_interval(const Estimate& value, Unit unit) {
  return report_wording().say("interval", reading_of(value, name_of(unit)));
}

std::string_view heading_of(Verdict verdict, std::optional<Gain> gain) {
  return gain ? name_of(*gain) : name_of(verdict);
}

std::string_view heading_of(const Record& record) { return heading_of(record.verdict, gain_of(record)); }

std::string claim_text(const Experiment& experiment) {
  return report_wording().say("claim", figures_of_claim(experiment));
}

std::string speed_factor_text(const Record& record) {
  if (gain_of(record) != Gain::faster || record.comparison->ratio->scale != Scale::ratio) return "";
  const Estimate time = worsening_of(*record.comparison).value;
  if (time.estimate <= 0 || !time.high) return "";
  const int decimals = time.estimate > 0.95 ? 3 : time.estimate > 0.1 ? 2 : 1;
  const auto factor = [&](double ratio) { return fmt::format("{:.{}f}", 1 / ratio, decimals); };
  const std::string interval =
      time.above(0) ? factor(*time.high) + " to " + factor(*time.low) : "at least " + factor(*time.high);
  return fmt::format("{} times as fast ({})", factor(time.estimate), interval);
}

std::string budget_text(const BudgetResult& budget) {
  const char* outcome = budget.assessment == Verdict::pass         ? "holds"
                        : budget.assessment == Verdict::regression ? "is exceeded"
                                                                   : "is not decided";
  const std::string reading =
      budget.value ? report_wording().say("reading", reading_of(*budget.value, name_of(budget.unit)))
                   : "it was not measured";
  return fmt::format("{} {}: {}", budget.budget, outcome, reading);
}

}  // namespace assay
