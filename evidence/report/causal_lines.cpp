#include "evidence/report/causal_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/report/causal_tables.hpp"

namespace assay {
namespace {

constexpr int kSavingWidth = 24;
constexpr int kNameInProseColumns = 60;
constexpr std::size_t kSketchPoints = 5;
constexpr double kLeastScalePercent = 10;  // so that noise around zero is not drawn as a slope

std::vector<const CausalTarget*> targets_with_curves(const CausalSummary& causal, std::size_t most) {
  std::vector<const CausalTarget*> targets;
  for (const CausalTarget& target : causal.targets) {
    if (!target.curve.empty() && targets.size() < most) targets.push_back(&target);
  }
  return targets;
}

std::vector<std::string> target_names(const std::vector<const CausalTarget*>& targets, int room,
                                      const ReportOptions& options) {
  std::vector<PlacedName> functions;
  std::vector<std::string> leads;  // such as "line in "
  std::size_t widest_lead = 0;
  for (const CausalTarget* target : targets) {
    functions.push_back({target->symbol, target->source});
    leads.push_back(causal_target_name({{""}, target->kind, target->wait}));
    widest_lead = std::max(widest_lead, leads.back().size());
  }
  std::vector<std::string> names = placed_names(functions, room - static_cast<int>(widest_lead), options);
  for (std::size_t i = 0; i < names.size(); ++i) names[i].insert(0, leads[i]);
  return names;
}

std::string short_code_place(CodePlace place, const ReportOptions& options) {
  place.symbol = short_name(place.symbol, options.name_width(kNameInProseColumns));
  return code_place_text(place);
}

// Rising bars for time saved, and an arrow for a loss that is shown.
std::string sketch_of(const Curve& curve, const std::vector<double>& speedups, double top_percent) {
  constexpr std::array kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  std::string sketch;
  for (const double speedup : speedups) {
    const CurvePoint* point = causal_point_at(curve, speedup);
    if (point == nullptr) {
      sketch += " ";
    } else if (point->high && *point->high < 0) {
      sketch += "↓";
    } else {
      sketch += kBars[std::lround(std::clamp(point->time_saved_percent / top_percent, 0.0, 1.0) * 7)];
    }
  }
  return sketch + std::string(kSketchPoints - speedups.size(), ' ');
}

// Time saved as a column of the terminal. It always holds zero.
class SavingAxis {
 public:
  explicit SavingAxis(int columns) : columns_(columns) {}

  // An interval beyond the time that there is to save or to double is cut off.
  void make_room_for(const Curve& curve) {
    for (const CurvePoint& point : curve) {
      least_ = std::min(least_, std::max(point.low.value_or(point.time_saved_percent), -100.0));
      most_ = std::max(most_, std::min(point.high.value_or(point.time_saved_percent), 100.0));
    }
  }

  std::string draw(const CurvePoint& point) const {
    std::vector<std::string> cells(columns_, " ");
    cells[column_of(0)] = "│";
    if (point.low && point.high) {
      for (int column = column_of(*point.low); column <= column_of(*point.high); ++column)
        cells[column] = column == column_of(0) ? "┼" : "─";
    }
    cells[column_of(point.time_saved_percent)] = "●";
    while (cells.back() == " ") cells.pop_back();
    return join(cells, "");
  }

 private:
  int column_of(double percent) const {
    const double part = std::clamp((percent - least_) / (most_ - least_), 0.0, 1.0);
    return static_cast<int>(std::lround(part * (columns_ - 1)));
  }

  int columns_;
  double least_ = 0;
  double most_ = kLeastScalePercent;
};

void add_curve_lines(const Curve& curve, const SavingAxis& axis, std::vector<std::string>& lines) {
  for (const CurvePoint& point : curve) {
    lines.push_back(fmt::format("{:>5g}% faster  {:<{}} {}", point.speedup_percent, causal_saving_text(point),
                                kSavingWidth - 1, axis.draw(point)));
  }
}

}  // namespace

std::string causal_heading(const CausalSummary& causal) {
  return fmt::format("time saved per \"{}\" if a target were faster; {}, {:g}% intervals",
                     abbreviate(causal.progress.empty() ? "" : causal.progress.front().name, 40),
                     counted(causal.experiments, "experiment"), causal.confidence * 100);
}

std::vector<std::string> causal_target_lines(const CausalSummary& causal, std::size_t most, std::size_t room,
                                             const ReportOptions& options) {
  const auto targets = targets_with_curves(causal, most);
  if (targets.empty()) return {};
  // The second largest speed-up comes first: half is a likelier gain than all.
  auto columns = causal_speedups(causal, 2);
  if (room < 110) columns.resize(1);
  double top_percent = kLeastScalePercent;
  for (const CausalTarget* target : targets) {
    for (const CurvePoint& point : target->curve)
      top_percent = std::max(top_percent, point.time_saved_percent);
  }

  std::vector<std::string> lines{"curve  share  "};
  for (const double speedup : columns)
    lines[0] += fmt::format("{:<{}}", fmt::format("if {:g}% faster", speedup), kSavingWidth);
  const int name_room = static_cast<int>(room) - static_cast<int>(lines[0].size());
  lines[0] += "target";
  const auto sketched = causal_speedups(causal, kSketchPoints);
  const std::vector<std::string> names = target_names(targets, name_room, options);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const CausalTarget* target = targets[i];
    std::string line =
        fmt::format("{} {:5.1f}%  ", sketch_of(target->curve, sketched, top_percent), target->share_percent);
    for (const double speedup : columns) {
      const CurvePoint* point = causal_point_at(target->curve, speedup);
      line += fmt::format("{:<{}} ", point != nullptr ? causal_saving_text(*point) : "", kSavingWidth - 1);
    }
    lines.push_back(line + names[i]);
  }
  return lines;
}

std::vector<std::string> causal_curve_lines(const CausalSummary& causal, std::size_t most, std::size_t room,
                                            const ReportOptions& options) {
  constexpr int kFiguresWidth = 15 + kSavingWidth;
  const auto targets = targets_with_curves(causal, most);
  SavingAxis axis(std::clamp(static_cast<int>(room) - kFiguresWidth, 8, 60));
  for (const CausalTarget* target : targets) {
    axis.make_room_for(target->curve);
    for (const OtherCurve& other : target->other_curves) axis.make_room_for(other.curve);
  }
  std::vector<std::string> lines;
  const std::vector<std::string> names = target_names(targets, static_cast<int>(room), options);
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const CausalTarget* target = targets[i];
    lines.push_back(names[i]);
    add_curve_lines(target->curve, axis, lines);
    for (const OtherCurve& other : target->other_curves) {
      if (most == 1 && &other != &target->other_curves.front()) break;
      lines.push_back("  " + abbreviate(causal_measure_name(other.measure, other.name), room - 2));
      add_curve_lines(other.curve, axis, lines);
    }
  }
  return lines;
}

std::string causal_decoys_text(const CausalSummary& causal, std::size_t most, const ReportOptions& options) {
  const auto decoys = causal_decoys(causal);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < std::min(most, decoys.size()); ++i) {
    const CausalTarget shown{{short_name(decoys[i]->symbol, options.name_width(kNameInProseColumns))},
                             decoys[i]->kind,
                             decoys[i]->wait};
    parts.push_back(
        fmt::format("{} ({:.0f}% of the samples)", causal_target_name(shown), decoys[i]->share_percent));
  }
  if (decoys.size() > most) parts.push_back(fmt::format("and {} more", decoys.size() - most));
  return parts.empty() ? "" : "hot, but not worth optimising: " + join(parts, ", ");
}

std::vector<std::string> causal_wait_lines(const CausalSummary& causal, std::size_t most,
                                           const ReportOptions& options) {
  if (causal.waits_by_kind.empty()) return {};
  std::vector<std::string> lines{causal_wait_sums(causal) + " of the elapsed time"};
  for (const WaitSummary& wait : causal.waits) {
    if (lines.size() > most) break;
    const auto& cause = wait.held_up_by ? wait.held_up_by : wait.released_at;
    lines.push_back(fmt::format("{:5.1f}% {} in {}{}", wait.share_percent, name_of(wait.kind),
                                short_code_place(wait.place, options),
                                cause ? ", held up by " + short_code_place(*cause, options) : ""));
  }
  return lines;
}

}  // namespace assay
