#include "evidence/sections/change/change_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

using ChangeRows = std::vector<const FunctionChange*>;

std::string signed_ns(double nanoseconds) {
  return (nanoseconds < 0 ? "-" : "+") + format_ns(std::abs(nanoseconds));
}

std::string change_with_interval(const Estimate& change) {
  if (!change.is_bounded()) return signed_ns(change.estimate) + " (no interval)";
  return fmt::format("{} ({} to {})", signed_ns(change.estimate), signed_ns(*change.low),
                     signed_ns(*change.high));
}

const char* kind_of_time(const ChangeAttribution& attribution) {
  return attribution.event == SampledEvent::cpu_time ? "CPU time" : "wall time";
}

// Of twenty unchanged functions one passes its 95% interval by chance, so a row must also carry weight.
ChangeRows leading_rows(const ChangeAttribution& attribution) {
  constexpr double kLeastPartOfFirst = 0.25;
  ChangeRows rows;
  for (const FunctionChange& row : attribution.functions) {
    if (!attribution.is_shown(row)) continue;
    const double least = rows.empty() ? 0 : kLeastPartOfFirst * std::abs(rows.front()->change_ns.estimate);
    if (std::abs(row.change_ns.estimate) >= least) rows.push_back(&row);
  }
  return rows;
}

std::string first_symbols(std::vector<std::string> symbols) {
  constexpr std::size_t kMostNamed = 3;
  const bool more = symbols.size() > kMostNamed;
  symbols.resize(std::min(symbols.size(), kMostNamed));
  for (auto& symbol : symbols) symbol = abbreviate(symbol, 60);
  return join(symbols, ", ") + (more ? " and others" : "");
}

std::string first_symbols(const ChangeRows& rows) {
  std::vector<std::string> symbols;
  for (const FunctionChange* row : rows) symbols.push_back(row->symbol);
  return first_symbols(std::move(symbols));
}

std::optional<Limitation> unchanged_instructions(const ChangeAttribution& attribution,
                                                 const std::vector<ComparedFunction>& compared) {
  const ChangeRows rows = leading_rows(attribution);
  const auto is_unchanged = [](const FunctionChange* row) {
    return row->same_instructions.value_or(false) && !row->source_touched.value_or(false);
  };
  if (rows.empty() || !std::all_of(rows.begin(), rows.end(), is_unchanged)) return std::nullopt;

  std::vector<std::string> changed;
  for (const auto& function : compared) {
    if (function.same_instructions == false) changed.push_back(function.symbol);
  }
  const bool realigned = std::any_of(rows.begin(), rows.end(), [](const FunctionChange* row) {
    return row->alignment_differs.value_or(false);
  });
  return Limitation{
      "unchanged_instructions",
      fmt::format(
          "The code that got {} ({}) has the same instructions in both arms{}. The change may come from "
          "where code or data lies, unless that code is now called differently{}.",
          attribution.change_ns.estimate >= 0 ? "slower" : "faster", first_symbols(rows),
          realigned ? ", at another alignment" : "",
          changed.empty() ? "" : "; instructions did change in " + first_symbols(changed)),
      "Configure with -DASSAY_STABLE_LAYOUT=ON (--stable-layout with --against) and measure again: a change "
      "that remains is not from the alignment of functions."};
}

std::optional<Limitation> source_not_compared(const ChangeAttribution& attribution) {
  ChangeRows rows = leading_rows(attribution);
  std::erase_if(rows, [](const FunctionChange* row) {
    return row->source_touched || !row->same_instructions || row->inlined;
  });
  if (rows.empty()) return std::nullopt;
  return Limitation{
      "source_not_compared",
      fmt::format("The source of {} was not found for both arms, so it is not known whether it was "
                  "edited. Without debug information, what is inlined into it counts as its own.",
                  first_symbols(rows)),
      "Compile with -g, which leaves the machine code as it is, and keep both arms' source folders."};
}

}  // namespace

std::string change_notes(const FunctionChange& row) {
  std::vector<std::string> notes;
  if (row.source_touched.value_or(false)) notes.emplace_back("edited");
  if (row.inlined) notes.emplace_back("inlined");
  if (row.same_instructions.value_or(false)) notes.emplace_back("same instructions");
  if (row.mostly_in) notes.push_back("mostly in " + abbreviate(*row.mostly_in, 40));
  return join(notes, ", ");
}

std::vector<std::string> change_lines(const ChangeAttribution& attribution, std::size_t most_functions) {
  ChangeRows rows = leading_rows(attribution);
  const bool shown = !rows.empty();
  if (!shown && !attribution.functions.empty()) rows.push_back(&attribution.functions.front());
  rows.resize(std::min(rows.size(), most_functions));

  std::vector<std::string> lines{fmt::format("of {} {} a call{}:", signed_ns(attribution.change_ns.estimate),
                                             kind_of_time(attribution),
                                             shown ? "" : " (no function stands out)")};
  for (const FunctionChange* row : rows) {
    std::string line =
        fmt::format("  {}  {}", change_with_interval(row->change_ns), abbreviate(row->symbol, 60));
    if (row->source) line += "  " + row->source->substr(row->source->rfind('/') + 1);
    if (const std::string notes = change_notes(*row); !notes.empty()) line += "  [" + notes + "]";
    lines.push_back(printable(line));
  }
  return lines;
}

std::string change_sentence(const ChangeAttribution& attribution) {
  const ChangeRows rows = leading_rows(attribution);
  if (rows.empty())
    return fmt::format("No single function is shown to account for a change in {}.",
                       kind_of_time(attribution));
  const FunctionChange& first = *rows.front();
  return fmt::format("The largest change in {} is in {}{}: {} a call.", kind_of_time(attribution),
                     abbreviate(first.symbol, 120),
                     first.source_touched.value_or(false) ? ", which was edited" : "",
                     change_with_interval(first.change_ns));
}

void add_change_limitations(const ChangeAttribution& attribution,
                            const std::vector<ComparedFunction>& compared, Limitations& limitations) {
  for (auto& limitation : {unchanged_instructions(attribution, compared), source_not_compared(attribution)}) {
    if (limitation) limitations.push_back(*limitation);
  }
}

}  // namespace assay
