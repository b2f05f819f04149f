#include "evidence/report/change_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {
namespace {

std::string signed_ns_with_interval(const Estimate& change) {
  if (!change.is_bounded()) return signed_ns(change.estimate) + " (no interval)";
  return fmt::format("{} ({} to {})", signed_ns(change.estimate), signed_ns(*change.low),
                     signed_ns(*change.high));
}

const char* kind_of_time(const ChangeAttribution& attribution) {
  return attribution.event == SampledEvent::cpu_time ? "CPU time" : "wall time";
}

}  // namespace

std::string signed_ns(double nanoseconds) {
  return (nanoseconds < 0 ? "-" : "+") + format_ns(std::abs(nanoseconds));
}

std::string change_notes(const FunctionChange& row,
                         const std::function<std::string(const std::string&)>& shorten) {
  const auto name = [&](const std::string& symbol) { return shorten ? shorten(symbol) : symbol; };
  std::vector<std::string> notes;
  const auto note_helpers = [&](const char* lead, const std::optional<std::vector<std::string>>& helpers) {
    if (!helpers || helpers->empty()) return;
    const auto more = helpers->size() - 1;
    notes.push_back(lead + name(helpers->front()) + (more > 0 ? fmt::format(" and {} more", more) : ""));
  };
  if (row.source_touched.value_or(false)) notes.emplace_back("edited");
  if (row.former_symbol) notes.push_back("was " + name(*row.former_symbol));
  if (row.was_inlined) {
    notes.emplace_back(*row.was_inlined ? "no longer inlined" : "newly inlined");
  } else if (row.inlined) {
    notes.emplace_back("inlined");
  }
  note_helpers("took in ", row.absorbed);
  note_helpers("with its new part ", row.split_off);
  if (row.same_instructions.value_or(false)) notes.emplace_back("same instructions");
  if (row.mostly_in) notes.push_back("mostly in " + name(*row.mostly_in));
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
        fmt::format("  {}  {}", signed_ns_with_interval(row->change_ns), abbreviate(row->symbol, 60));
    if (row->source) line += "  " + row->source->substr(row->source->rfind('/') + 1);
    if (const std::string notes = change_notes(*row); !notes.empty()) line += "  [" + notes + "]";
    lines.push_back(printable(line));
  }
  return lines;
}

}  // namespace assay
