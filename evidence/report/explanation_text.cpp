#include "evidence/report/explanation_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/report/case_view.hpp"
#include "evidence/report/change_text.hpp"
#include "evidence/report/names.hpp"
#include "evidence/report/next_step.hpp"

namespace assay {
namespace {

constexpr int kMoveColumns = 11;  // of a row's change, with the space around it
constexpr int kNameInNoteColumns = 30;

std::string notes_of_move(const MoveRow& row, Detail detail, const ReportOptions& options) {
  if (row.function == nullptr) return "";
  std::string notes = change_notes(*row.function, [&](const std::string& name) {
    return short_name(name, options.name_width(kNameInNoteColumns));
  });
  if (!notes.empty()) notes = "[" + notes + "]";
  if (detail != Detail::full || !row.change_ns.is_bounded()) return notes;
  return fmt::format("{}{}({} to {})", notes, notes.empty() ? "" : "  ", signed_ns(*row.change_ns.low),
                     signed_ns(*row.change_ns.high));
}

// Where the next space outside quotes stands, or the command's size.
std::size_t end_of_shell_word(std::string_view command, std::size_t at) {
  for (char quote = 0; at < command.size() && (quote != 0 || command[at] != ' '); ++at) {
    if (command[at] == '\\' && quote != '\'') {
      ++at;
    } else if (command[at] == quote) {
      quote = 0;
    } else if (quote == 0 && (command[at] == '\'' || command[at] == '"')) {
      quote = command[at];
    }
  }
  return std::min(at, command.size());
}

}  // namespace

void add_moves(const Record& record, Detail detail, Sheet& sheet) {
  const auto change = shown_change(record, by_detail(detail, 3, 4, 10),
                                   detail == Detail::full ? MovesShown::largest : MovesShown::that_stand_out);
  if (!change) return;
  sheet.line("where", fmt::format("of {}{}{} a call{}:", signed_ns(change->change_ns()),
                                  change->basis.empty() ? "" : " ", change->basis,
                                  change->has_culprit ? "" : " (no function stands out)"));
  std::vector<PlacedName> functions;
  for (const MoveRow& row : change->rows)
    functions.push_back({row.name, row.function != nullptr ? row.function->source : std::nullopt});
  const auto names = placed_names(functions, static_cast<int>(sheet.room()) - kMoveColumns, sheet.options());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const MoveRow& row = change->rows[i];
    const std::string line =
        fmt::format("{:>{}}  {}", signed_ns(row.change_ns.estimate), kMoveColumns - 2, names[i]);
    const std::string notes = notes_of_move(row, detail, sheet.options());
    const bool fits = columns_of(line) + 2 + columns_of(notes) <= sheet.room();
    sheet.line("where", fits && !notes.empty() ? fmt::format("{}  {}", line, notes) : line);
    if (!fits) sheet.indented_paragraph("where", notes, kMoveColumns + 2);
  }
  // Otherwise the limitations say how the sampling ended.
  const bool is_settled = change->has_culprit && record.change_attribution->accounted_for.value_or(true);
  if (detail == Detail::full || (detail == Detail::screen && is_settled))
    sheet.paragraph("where", change->sampling);
}

void add_next_step(const Record& record, Sheet& sheet) {
  if (!needs_next_step(record)) return;
  const auto command = command_to_measure_alone(record);
  if (const auto line = line_to_look_at(record)) {
    sheet.paragraph("next", fmt::format("look at {}:{}{}", line->file, line->line,
                                        command ? ", and measure this case alone with" : ""));
  } else if (command) {
    sheet.line("next", "measure this case alone with");
  }
  if (!command) return;
  for (const std::string& line : continued_lines(*command, sheet.room())) sheet.line("next", line);
}

std::vector<std::string> continued_lines(std::string_view command, std::size_t width) {
  constexpr std::string_view kContinuation = " \\";
  std::vector<std::string> lines;
  for (std::size_t begin = 0; begin < command.size();) {
    const std::size_t end = end_of_shell_word(command, begin);
    const std::string_view word = command.substr(begin, end - begin);
    const std::size_t reserved = end < command.size() ? kContinuation.size() : 0;
    if (lines.empty()) {
      lines.emplace_back(word);
    } else if (columns_of(lines.back()) + 1 + columns_of(word) + reserved <= width) {
      lines.back().append(" ").append(word);
    } else {
      lines.back() += kContinuation;
      lines.push_back(fmt::format("  {}", word));
    }
    begin = end + 1;
  }
  return lines;
}

}  // namespace assay
