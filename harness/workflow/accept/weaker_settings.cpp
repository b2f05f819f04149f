#include "harness/workflow/accept/weaker_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/observation/plan.hpp"
#include "evidence/record/trailer.hpp"
#include "harness/runner/pacer.hpp"

namespace assay {
namespace {

using SettingValue = std::optional<std::string>;

std::vector<std::string> all_values(const WrittenOptions& options, const std::string& option) {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>{} : found->second;
}

SettingValue last_value(const WrittenOptions& options, const std::string& option) {
  const auto values = all_values(options, option);
  return values.empty() ? std::nullopt : std::optional(values.back());
}

Plan gates_of(const WrittenOptions& options) {
  Plan::Gates gates{.budgets = all_values(options, "--budget")};
  gates.metric = last_value(options, "--metric").value_or(gates.metric);
  if (options.contains("--higher-is-better")) gates.higher_is_better = true;
  if (options.contains("--lower-is-better")) gates.higher_is_better = false;
  Plan plan;
  plan.parse_gates(gates);
  return plan;
}

bool limit_one_figure(const Budget& one, const Budget& other) {
  return one.statistic == other.statistic && one.fraction == other.fraction &&
         one.metric.text == other.metric.text && one.is_minimum == other.is_minimum;
}

bool is_as_tight(const Budget& now, const Budget& before) {
  return limit_one_figure(now, before) &&
         (before.allows(now.limit) || (now.is_strict && now.limit == before.limit));
}

class SettingsComparison {
 public:
  SettingsComparison(std::string name, const WrittenOptions& before, const WrittenOptions& now)
      : name_(std::move(name)), before_(before), now_(now) {}

  std::vector<WeakenedGate> run() {
    const Plan before = gates_of(before_);
    const Plan now = gates_of(now_);
    compare_limits();
    compare_budgets(before.budgets, now.budgets);
    compare_metrics(before.metric, now.metric);
    compare_what_may_stay_undecided();
    compare_checks();
    // A budget is absolute, so less work loosens it.
    if (!before.budgets.empty() && !now.budgets.empty()) compare_work();
    return std::move(found_);
  }

 private:
  void add(const std::string& option, SettingValue before, SettingValue now) {
    std::string keyword = replace_all(option.substr(2), "-", "_");
    for (char& letter : keyword) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    found_.push_back({WeakenedGate::Kind::setting, name_, keyword, std::move(before), std::move(now)});
  }

  // `leniency` reads a value as a number that grows as the gate weakens. Without `usual`, no value is the
  // weakest.
  void compare_values(const std::string& option, const SettingValue& usual, const auto& leniency) {
    const auto value = [&](const WrittenOptions& options) {
      return options.contains(option) ? last_value(options, option) : usual;
    };
    const SettingValue before = value(before_);
    const SettingValue now = value(now_);
    if (before && (!now || leniency(*now) > leniency(*before))) add(option, before, now);
  }

  void note_lost_values(const std::string& option) {
    for (const std::string& value : all_values(before_, option)) {
      if (std::ranges::count(all_values(now_, option), value) == 0) add(option, value, std::nullopt);
    }
  }

  void note_gained_values(const std::string& option) {
    for (const std::string& value : all_values(now_, option)) {
      if (std::ranges::count(all_values(before_, option), value) == 0) add(option, std::nullopt, value);
    }
  }

  void compare_limits() {
    if (!now_.contains("--min-speedup"))
      compare_values("--max-slowdown", written_limit(Plan{}.max_slowdown), parse_percent);
    compare_values("--min-speedup", std::nullopt,
                   [](const std::string& text) { return -parse_percent(text); });
    compare_values("--precision", std::nullopt, parse_percent);
  }

  void compare_budgets(const std::vector<Budget>& before, const std::vector<Budget>& now) {
    for (const Budget& old : before) {
      if (std::ranges::any_of(now, [&](const Budget& each) { return is_as_tight(each, old); })) continue;
      const auto heir =
          std::ranges::find_if(now, [&](const Budget& each) { return limit_one_figure(each, old); });
      add("--budget", old.text, heir == now.end() ? std::nullopt : SettingValue(heir->text));
    }
  }

  void compare_metrics(const Metric& before, const Metric& now) {
    if (before.text != now.text) return add("--metric", before.text, now.text);
    if (before.higher_is_better() == now.higher_is_better()) return;
    add(now.higher_is_better() ? "--higher-is-better" : "--lower-is-better", std::nullopt, "");
  }

  void compare_what_may_stay_undecided() {
    compare_values("--on-inconclusive", "AUTO", [](const std::string& policy) {
      return policy == "SKIP" ? 1 : policy == "FAIL" ? -1 : 0;
    });
    if (last_value(now_, "--on-inconclusive") == "FAIL") return;
    compare_values("--time", fmt::format("{:g}s", kUsualTime.count()),
                   [](const std::string& text) { return -parse_duration(text); });
    const SettingValue before = last_value(before_, "--pairs");
    const SettingValue now = last_value(now_, "--pairs");
    if (now && (!before || parse_integer(*now) < parse_integer(*before))) add("--pairs", before, now);
  }

  void compare_checks() {
    compare_values("--layouts", "matched", [](const std::string& mode) { return mode == "matched"; });
    if (before_.contains("--require-same-output")) {
      if (!now_.contains("--require-same-output")) add("--require-same-output", "", std::nullopt);
      note_lost_values("--outputs");
    }
    if (now_.contains("--only-affected") && !before_.contains("--only-affected"))
      add("--only-affected", std::nullopt, "");
    note_gained_values("--exit-codes");
    note_gained_values("--harness");  // both arms get the candidate's copy, so a change in it is not measured
    note_lost_values("--labels");     // CI may select by them
  }

  void compare_work() {
    for (const std::string option : {"--command", "--environment", "--stdin"}) {
      const auto text = [&](const WrittenOptions& options) {
        return options.contains(option) ? SettingValue(quote_shell_words(options.at(option))) : std::nullopt;
      };
      if (text(before_) != text(now_)) add(option, text(before_), text(now_));
    }
  }

  std::string name_;
  const WrittenOptions& before_;
  const WrittenOptions& now_;
  std::vector<WeakenedGate> found_;
};

}  // namespace

std::vector<WeakenedGate> weaker_settings(const std::string& name, const WrittenOptions& before,
                                          const WrittenOptions& now) {
  return SettingsComparison(name, before, now).run();
}

}  // namespace assay
