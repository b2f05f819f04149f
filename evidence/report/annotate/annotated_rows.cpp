#include "evidence/report/annotate/annotated_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/line_matching.hpp"
#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"
#include "evidence/report/change_text.hpp"

namespace assay {
namespace {

constexpr const char* kOtherLines = "(code that the compiler gave no line of this function)";

std::string shown_line(std::string_view line) {
  constexpr std::size_t kTabWidth = 4;
  constexpr std::size_t kLongestLine = 300;
  std::string expanded;
  for (const char character : line.substr(0, 4 * kLongestLine))
    expanded.append(character == '\t' ? kTabWidth - expanded.size() % kTabWidth : 1,
                    character == '\t' ? ' ' : character);
  return abbreviate(printable(valid_utf8(expanded)), kLongestLine);
}

std::string main_callee(const LineWeights& line) {
  const auto heaviest =
      std::ranges::max_element(line.callees, {}, [](const auto& each) { return each.second; });
  return heaviest != line.callees.end() && heaviest->second > line.total() / 2 ? heaviest->first : "";
}

// Takes each line's weights out of a function's, so that what no row shows is left.
class LineTaker {
 public:
  explicit LineTaker(FunctionLines lines) : lines_(std::move(lines)) {}

  LineWeights take(int number) {
    auto entry = lines_.extract(number);
    return entry ? std::move(entry.mapped()) : LineWeights{};
  }
  LineWeights rest() const {
    LineWeights sum;
    for (const auto& entry : lines_) sum.add(entry.second);
    return sum;
  }

 private:
  FunctionLines lines_;
};

AnnotatedRow gap_row(std::size_t lines) {
  return {.kind = RowKind::gap, .text = lines > 0 ? counted(static_cast<std::int64_t>(lines), "line") : ""};
}

// Heat is relative to the hottest line. A callee is named only where it matters.
void scale_heat(std::vector<AnnotatedRow>& rows) {
  constexpr double kLeastHeatForCallee = 0.05;
  double most = 0;
  for (const AnnotatedRow& row : rows) most = std::max(most, std::abs(row.heat));
  for (AnnotatedRow& row : rows) {
    row.heat = most > 0 ? row.heat / most : 0;
    if (std::abs(row.heat) < kLeastHeatForCallee) row.callee.clear();
  }
}

std::vector<std::string_view> texts_of(const FunctionSource& source) {
  std::vector<std::string_view> texts;
  texts.reserve(source.lines.size());
  for (const SourceLine& line : source.lines) texts.push_back(line.text);
  return texts;
}

class ChangeRowWriter {
 public:
  ChangeRowWriter(const PerArm<FunctionInArm>& function, const ScaledProfiles& profiles, const CallTime& time)
      : function_(function),
        profiles_(profiles),
        time_(time),
        are_both_known_(std::ranges::all_of(kArms,
                                            [&](Arm arm) {
                                              return !function[arm].source.lines.empty() ||
                                                     function[arm].source.is_undefined;
                                            })),
        takers_{LineTaker(function.reference.lines), LineTaker(function.subject.lines)} {}

  std::vector<AnnotatedRow> write() {
    for (const MatchedLine& line :
         match_lines(texts_of(function_.reference.source), texts_of(function_.subject.source)))
      add_line({line.before, line.after});
    end_edit();
    const PerArm<LineWeights> rest{takers_.reference.rest(), takers_.subject.rest()};
    if (rest.reference.total() + rest.subject.total() > 0) add_row(RowKind::same, rest, kOtherLines);
    scale_heat(rows_);
    return std::move(rows_);
  }

 private:
  void add_line(const PerArm<std::optional<std::size_t>>& indexes) {
    const bool is_same = (indexes.reference && indexes.subject) || !are_both_known_;
    if (is_same) end_edit();
    PerArm<LineWeights> weights;
    std::vector<std::string> numbers;
    std::string_view text;
    bool follows_gap = false;
    for (const Arm arm : kArms) {
      numbers.emplace_back();
      if (!indexes[arm]) continue;
      const std::vector<SourceLine>& lines = function_[arm].source.lines;
      const SourceLine& line = lines[*indexes[arm]];
      follows_gap |= *indexes[arm] > 0 && lines[*indexes[arm] - 1].number + 1 < line.number;
      numbers.back() = std::to_string(line.number);
      text = line.text;
      weights[arm] = takers_[arm].take(line.number);
      if (!is_same) edit_[arm].add(weights[arm]);
    }
    if (follows_gap) rows_.push_back(gap_row(0));
    const RowKind kind = is_same ? RowKind::same : indexes.subject ? RowKind::added : RowKind::removed;
    add_row(kind, weights, shown_line(text)).numbers = std::move(numbers);
  }

  void end_edit() {
    if (edit_.reference.total() > 0 && edit_.subject.total() > 0)
      add_row(RowKind::edit, edit_, "this edit in all").callee.clear();
    edit_ = {};
  }

  AnnotatedRow& add_row(RowKind kind, const PerArm<LineWeights>& weights, std::string text) {
    AnnotatedRow& row = rows_.emplace_back(AnnotatedRow{.kind = kind, .text = std::move(text)});
    PerArm<double> times;
    for (const Arm arm : kArms) times[arm] = weights[arm].total() * profiles_[arm]->scale;
    if (times.reference + times.subject <= 0) return row;
    for (const Arm arm : kArms) row.figures.push_back(times[arm] > 0 ? format_ns(times[arm]) : "");
    const Estimate change = change_interval(profiles_.reference->lines.share_of(weights.reference),
                                            profiles_.subject->lines.share_of(weights.subject), time_);
    const bool is_shown = change.above(0) || change.below(0);
    row.figures.push_back(is_shown ? signed_ns(change.estimate) : "~");
    row.heat = is_shown ? change.estimate : 0;
    row.callee = main_callee(weights[times.subject >= times.reference ? Arm::subject : Arm::reference]);
    return row;
  }

  const PerArm<FunctionInArm>& function_;
  const ScaledProfiles& profiles_;
  const CallTime& time_;
  bool are_both_known_;  // if not, no line can be called removed or added
  PerArm<LineTaker> takers_;
  PerArm<LineWeights> edit_;
  std::vector<AnnotatedRow> rows_;
};

}  // namespace

std::vector<AnnotatedRow> rows_of_shares(const FunctionInArm& function, const LineProfile& profile) {
  std::vector<AnnotatedRow> rows;
  const auto percent = [&](double weight) {
    return weight > 0 ? fmt::format("{:.2f}%", 100 * weight / profile.sampled_weight()) : "";
  };
  const auto add_row = [&](const LineWeights& line, std::string number, std::string text) {
    AnnotatedRow& row = rows.emplace_back(AnnotatedRow{.numbers = {std::move(number)},
                                                       .text = std::move(text),
                                                       .callee = main_callee(line),
                                                       .heat = line.total()});
    if (line.total() > 0) row.figures = {percent(line.self), percent(line.total())};
  };
  std::vector<SourceLine> lines = function.source.lines;
  const bool has_text = !lines.empty();
  for (const auto& entry : function.lines) {
    if (!has_text && entry.first > 0) lines.push_back({entry.first});
  }
  LineTaker taker(function.lines);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (has_text && i > 0 && lines[i - 1].number + 1 < lines[i].number) rows.push_back(gap_row(0));
    add_row(taker.take(lines[i].number), std::to_string(lines[i].number), shown_line(lines[i].text));
  }
  if (const LineWeights rest = taker.rest(); rest.total() > 0 && !rows.empty())
    add_row(rest, "", kOtherLines);
  scale_heat(rows);
  return rows;
}

std::vector<AnnotatedRow> rows_of_changes(const PerArm<FunctionInArm>& function,
                                          const ScaledProfiles& profiles, const CallTime& time) {
  return ChangeRowWriter(function, profiles, time).write();
}

std::vector<AnnotatedRow> without_cold_rows(std::vector<AnnotatedRow> rows) {
  constexpr std::size_t kMostShownWhole = 50;
  constexpr std::size_t kRowsAround = 3;
  constexpr std::size_t kShortestGap = 3;
  if (rows.size() <= kMostShownWhole) return rows;
  std::vector<bool> is_kept(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i > 0 && rows[i].figures.empty() && rows[i].kind == RowKind::same) continue;
    for (std::size_t near = i - std::min(i, kRowsAround); near <= i + kRowsAround && near < rows.size();
         ++near)
      is_kept[near] = true;
  }
  std::vector<AnnotatedRow> kept;
  for (std::size_t i = 0; i < rows.size();) {
    std::size_t cold = 0;
    while (i + cold < rows.size() && !is_kept[i + cold]) ++cold;
    kept.push_back(cold >= kShortestGap ? gap_row(cold) : std::move(rows[i]));
    i += cold >= kShortestGap ? cold : 1;
  }
  return kept;
}

}  // namespace assay
