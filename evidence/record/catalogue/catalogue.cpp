#include "evidence/record/catalogue/catalogue.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/catalogue/stored_numbers.hpp"

namespace assay {
namespace {

// Both are null for a code that the catalogue lacks.
std::pair<const LimitationTopic*, const LimitationRow*> find_limitation_row(std::string_view code) {
  for (const LimitationTopic& topic : limitation_topics()) {
    const auto row = std::ranges::find(topic.rows, code, &LimitationRow::code);
    if (row != topic.rows.end()) return {&topic, &*row};
  }
  return {};
}

const LimitationRow& limitation_row(std::string_view code) {
  const LimitationRow* row = find_limitation_row(code).second;
  if (row == nullptr) throw Error("the catalogue has no \"{}\"", abbreviate(printable(code), 80));
  return *row;
}

const Words& words_of(std::string_view id) {
  for (const auto rows : {conclusion_sentences(), method_sentences()}) {
    const auto row = std::ranges::find(rows, id, &SentenceRow::id);
    if (row != rows.end()) return row->words;
  }
  return limitation_row(id).text;
}

}  // namespace

std::span<const LimitationTopic> limitation_topics() {
  static const std::array topics{
      measurement_limitations(), comparison_limitations(),   claim_limitations(),
      loop_limitations(),        layout_limitations(),       machine_limitations(),
      baseline_limitations(),    reach_limitations(),        ranking_limitations(),
      cpu_profile_limitations(), heap_profile_limitations(), causal_profile_limitations(),
      timeline_limitations(),    import_limitations()};
  return topics;
}

bool forbids_pass(const Limitations& limitations) {
  return std::any_of(limitations.begin(), limitations.end(),
                     [](const Limitation& each) { return traits_of(each.code).forbids_pass; });
}

LimitationTraits traits_of(std::string_view code) {
  const auto [topic, row] = find_limitation_row(code);
  if (row == nullptr) return {};
  LimitationTraits traits = row->traits;
  traits.bears_on = topic->bears_on.value_or(traits.bears_on);
  return traits;
}

Wording::Wording(const Edition& edition)
    : edition_(edition.number), formats_(stored_number_formats(edition)) {}

std::string Wording::fill(std::string_view text, const json::Value& figures) const {
  return fill_template(text, figures, formats_,
                       [&](std::string_view id) { return words_of(id).in_edition(edition_); });
}

std::string Wording::say(std::string_view sentence, const Figures& figures) const {
  return fill(words_of(sentence).in_edition(edition_), figures.json());
}

void Wording::word(Explanation& explanation) const {
  explanation.text = say(explanation.sentence, explanation.figures);
}

void Wording::word(Limitation& limitation) const {
  const LimitationRow& row = limitation_row(limitation.code);
  const json::Value& figures = limitation.figures.value();
  limitation.text = fill("{|say whose_limitation}", figures) + fill(row.text.in_edition(edition_), figures);
  limitation.remedy = fill(row.remedy.in_edition(edition_), figures);
}

}  // namespace assay
