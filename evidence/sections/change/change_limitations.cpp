#include "evidence/sections/change/change_limitations.hpp"

#include <algorithm>

namespace assay {
namespace {

std::vector<std::string> symbols_of(const ChangeRows& rows) {
  std::vector<std::string> symbols;
  for (const FunctionChange* row : rows) symbols.push_back(row->symbol);
  return symbols;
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
  return Limitation("unchanged_instructions", {{"slower", attribution.change_ns.estimate >= 0},
                                               {"functions", symbols_of(rows)},
                                               {"realigned", realigned},
                                               {"changed", changed}});
}

std::optional<Limitation> source_not_compared(const ChangeAttribution& attribution) {
  ChangeRows rows = leading_rows(attribution);
  std::erase_if(rows, [](const FunctionChange* row) {
    return row->source_touched || !row->same_instructions || row->inlined;
  });
  if (rows.empty()) return std::nullopt;
  return Limitation("source_not_compared", {{"functions", symbols_of(rows)}});
}

}  // namespace

void add_change_limitations(const ChangeAttribution& attribution,
                            const std::vector<ComparedFunction>& compared, Limitations& limitations) {
  for (auto& limitation : {unchanged_instructions(attribution, compared), source_not_compared(attribution)}) {
    if (limitation) limitations.push_back(*limitation);
  }
}

}  // namespace assay
