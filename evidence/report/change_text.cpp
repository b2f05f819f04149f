#include "evidence/report/change_text.hpp"

#include <fmt/format.h>

#include <cmath>

#include "evidence/base/text.hpp"
#include "evidence/base/units.hpp"

namespace assay {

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

}  // namespace assay
