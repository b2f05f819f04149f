#include "evidence/studies/validation/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/record/catalogue/catalogue.hpp"

namespace assay {
namespace {

constexpr double kPredictionLimit = 5;
constexpr double kWaitPredictionLimit = 10;
constexpr std::size_t kFewestRankedVariants = 4;
constexpr double kLeastTau = 0.8;
constexpr double kDecoyLimit = 3;
constexpr double kLeastHotPercent = 10;
constexpr double kAttributionLimit = 5;

Check concluded(Check check, CheckOutcome outcome, std::string finding) {
  check.outcome = outcome;
  check.finding = std::move(finding);
  return check;
}

std::string with_interval(const Estimate& percent) {
  if (!percent.is_bounded()) return fmt::format("{:.1f}% (no interval)", percent.estimate);
  return fmt::format("{:.1f}% ({:.1f} to {:.1f})", percent.estimate, *percent.low, *percent.high);
}

// The least distance between two intervals. One that lacks a bound reaches anywhere on that side.
double gap_between(const Estimate& one, const Estimate& other) {
  const auto above = [](const Estimate& upper, const Estimate& lower) {
    return upper.low && lower.high ? *upper.low - *lower.high : 0;
  };
  return std::max({above(one, other), above(other, one), 0.0});
}

Estimate exactly(double value) { return {value, value, value}; }

CheckOutcome outcome_of(bool holds, bool is_precise_enough, bool noise_explains_a_miss) {
  if (holds) return is_precise_enough ? CheckOutcome::pass : CheckOutcome::inconclusive;
  return noise_explains_a_miss ? CheckOutcome::inconclusive : CheckOutcome::fail;
}

class WorkloadChecker {
 public:
  WorkloadChecker(const WorkloadFindings& workload, bool quick) : workload_(workload), quick_(quick) {}

  Check prediction(const VariantFindings& variant) const {
    Check check{CheckKind::prediction, workload_.id, variant.name};
    check.limit = prediction_limit(variant.kind);
    if (auto obstacle = without_prediction(check, variant)) return *obstacle;
    const Estimate& predicted = *variant.target->predicted_percent;
    const Estimate& truth = variant.measured->saved_percent;
    check.value = std::abs(predicted.estimate - truth.estimate);
    return concluded(
        check,
        outcome_of(*check.value <= check.limit, is_precise(truth, check.limit),
                   gap_between(excused(predicted), truth) <= check.limit),
        fmt::format("{:.0f}% faster: predicted {:.1f}%, measured {}", variant.measured->speedup_percent,
                    predicted.estimate, with_interval(truth)));
  }

  Check actionability() const {
    Check check{CheckKind::actionability, workload_.id};
    check.limit = kLeastTau;
    std::vector<double> predicted;
    std::vector<double> measured;
    bool is_truth_precise = true;
    for (const VariantFindings& variant : workload_.variants) {
      if (auto obstacle = without_prediction(check, variant)) return *obstacle;
      predicted.push_back(variant.target->predicted_percent->estimate);
      measured.push_back(variant.measured->saved_percent.estimate);
      is_truth_precise &= is_precise(variant.measured->saved_percent, prediction_limit(variant.kind));
    }
    check.value = kendall_tau(predicted, measured);
    if (!check.value)
      return concluded(check, CheckOutcome::fail, "the gains are all equal, and rank nothing");
    return concluded(check, outcome_of(*check.value >= kLeastTau, is_truth_precise, !is_misorder_shown()),
                     fmt::format("Kendall's tau is {:.2f} over {} variants", *check.value, predicted.size()));
  }

  Check decoy(const VariantFindings& variant) const {
    Check check{CheckKind::decoy, workload_.id, variant.name};
    check.limit = kDecoyLimit;
    if (auto obstacle = without_prediction(check, variant)) return *obstacle;
    const Estimate& truth = variant.measured->saved_percent;
    if (gap_between(truth, exactly(0)) >= kDecoyLimit) {
      return concluded(check, CheckOutcome::inconclusive,
                       "no decoy on this machine: optimising it saves " + with_interval(truth));
    }
    const ProfiledTarget& target = *variant.target;
    check.value = std::abs(target.predicted_percent->estimate);
    const bool is_hot = target.share_percent >= kLeastHotPercent;
    const bool may_be_noise = gap_between(excused(*target.predicted_percent), exactly(0)) < kDecoyLimit;
    return concluded(check, outcome_of(is_hot && *check.value < kDecoyLimit, true, is_hot && may_be_noise),
                     fmt::format("{}{:.0f}% of the samples; predicted {}", is_hot ? "" : "not hot: ",
                                 target.share_percent, with_interval(*target.predicted_percent)));
  }

  Check overhead() const {
    Check check{CheckKind::overhead, workload_.id};
    check.limit = kMostOverheadPercent;
    if (!workload_.overhead_percent)
      return concluded(check, CheckOutcome::not_run, workload_.overhead_problem.value_or(""));
    const Estimate& cost = *workload_.overhead_percent;
    check.value = cost.estimate;
    return concluded(
        check, outcome_of(cost.estimate <= check.limit, is_overhead_precise(cost), !cost.above(check.limit)),
        "progress slows by " + with_interval(cost));
  }

  Check library_attribution(const VariantFindings& variant) const {
    Check check{CheckKind::library_attribution, workload_.id, variant.name};
    check.limit = kAttributionLimit;
    if (auto obstacle = without_target(check, variant)) return *obstacle;
    const double time_percent = variant.measured->time_share_percent;
    check.value = std::abs(variant.target->share_percent - time_percent);
    return concluded(check, *check.value <= check.limit ? CheckOutcome::pass : CheckOutcome::fail,
                     fmt::format("line {} has {:.1f}% of the samples and {:.1f}% of the time",
                                 variant.source.substr(variant.source.rfind(':') + 1),
                                 variant.target->share_percent, time_percent));
  }

 private:
  // A profile of full length has to be right. A quick one, or one that had to share its cores, has to be as
  // far as its interval says.
  Estimate excused(const Estimate& predicted) const {
    const auto& codes = workload_.profile_limitations;
    const bool shared_its_cores = std::any_of(
        codes.begin(), codes.end(), [](const std::string& code) { return traits_of(code).shares_cores; });
    return quick_ || shared_its_cores ? predicted : exactly(predicted.estimate);
  }

  // Whether one variant is surely better than another, and predicted not to be.
  bool is_misorder_shown() const {
    for (const VariantFindings& better : workload_.variants) {
      for (const VariantFindings& worse : workload_.variants) {
        const auto& most = worse.measured->saved_percent.high;
        if (!most || !better.measured->saved_percent.above(*most)) continue;
        const auto least = excused(*worse.target->predicted_percent).low;
        if (least && excused(*better.target->predicted_percent).at_most(*least)) return true;
      }
    }
    return false;
  }

  // These two give the check's end if what it needs is missing. A profile that lacks the target did run, and
  // is wrong.
  std::optional<Check> without_target(const Check& check, const VariantFindings& variant) const {
    if (workload_.profile_problem) return concluded(check, CheckOutcome::not_run, *workload_.profile_problem);
    if (!variant.measured) return concluded(check, CheckOutcome::not_run, variant.problem.value_or(""));
    if (variant.target) return std::nullopt;
    return concluded(check, CheckOutcome::fail,
                     fmt::format("the profile has no {} at {}", name_of(variant.kind), variant.source));
  }

  std::optional<Check> without_prediction(const Check& check, const VariantFindings& variant) const {
    if (auto obstacle = without_target(check, variant)) return obstacle;
    if (variant.target->predicted_percent) return std::nullopt;
    return concluded(check, quick_ ? CheckOutcome::inconclusive : CheckOutcome::fail,
                     fmt::format("the curve of {} does not reach {:.0f}%", variant.name,
                                 variant.measured->speedup_percent));
  }

  const WorkloadFindings& workload_;
  bool quick_;
};

int sign_of(double value) { return value > 0 ? 1 : value < 0 ? -1 : 0; }

}  // namespace

double prediction_limit(TargetKind kind) {
  return kind == TargetKind::wait ? kWaitPredictionLimit : kPredictionLimit;
}

bool is_precise(const Estimate& percent, double limit) {
  return percent.low && percent.at_most(*percent.low + 2 * limit);
}

bool is_overhead_precise(const Estimate& percent) {
  return percent.at_most(kMostOverheadPercent) || is_precise(percent, kMostOverheadPercent);
}

std::optional<double> kendall_tau(const std::vector<double>& first, const std::vector<double>& second) {
  double agreement = 0;
  double untied_first = 0;
  double untied_second = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const int in_first = sign_of(first[i] - first[j]);
      const int in_second = sign_of(second[i] - second[j]);
      agreement += in_first * in_second;
      untied_first += std::abs(in_first);
      untied_second += std::abs(in_second);
    }
  }
  if (untied_first == 0 || untied_second == 0) return std::nullopt;
  return agreement / std::sqrt(untied_first * untied_second);
}

std::vector<Check> check_workload(const WorkloadFindings& workload, bool quick) {
  const WorkloadChecker checker(workload, quick);
  std::vector<Check> checks;
  for (const VariantFindings& variant : workload.variants) {
    checks.push_back(checker.prediction(variant));
    if (variant.decoy == true) checks.push_back(checker.decoy(variant));
    if (variant.calls_library == true) checks.push_back(checker.library_attribution(variant));
  }
  if (workload.variants.size() >= kFewestRankedVariants) checks.push_back(checker.actionability());
  checks.push_back(checker.overhead());
  return checks;
}

void conclude_validation(Validation& validation) {
  auto& checks = validation.checks;
  for (const WorkloadFindings& workload : validation.workloads) {
    for (Check& check : check_workload(workload, validation.quick)) checks.push_back(std::move(check));
  }
  std::stable_sort(checks.begin(), checks.end(),
                   [](const Check& a, const Check& b) { return a.check < b.check; });
  validation.outcome = checks.empty() ? CheckOutcome::not_run : CheckOutcome::pass;
  for (const Check& check : checks) validation.outcome = std::max(validation.outcome, check.outcome);
}

}  // namespace assay
