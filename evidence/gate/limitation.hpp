// What rules say, as codes and figures. The catalogue in evidence/record has the words.
#pragma once

#include "evidence/base/figures.hpp"

namespace assay {

// Something that the evidence does not show, derived by a rule from an observed fact.
struct Limitation {
  Limitation() = default;
  explicit Limitation(std::string its_code, const Figures& its_figures = {})
      : code(std::move(its_code)), figures(its_figures.json()) {}

  std::string code;
  std::string text;  // these two are empty until a record is assembled
  std::string remedy;
  std::optional<json::Value> figures;

  // The same with one more figure.
  Limitation with(const Figures::Named& figure) const {
    return Limitation(code, Figures(figures->as_object()).add(figure));
  }

  // Its figures and its code, for a sentence that quotes it.
  Figures quoted() const { return Figures(figures->as_object()).add({"code", code}); }

  void describe(auto& field) {
    field("code", code, "A stable name, listed in docs/limitations.md.");
    field("text", text, "The fact, and what cannot be concluded because of it.");
    field("remedy", remedy, "What would lift the limitation.");
    field("figures", figures,
          "The numbers and names that the text is about, unrounded. Absent before rules/2.");
  }
};

using Limitations = std::vector<Limitation>;

// A stored explanation. A rule names its sentence in the catalogue; only the text is stored.
struct Explanation {
  std::string_view sentence;
  Figures figures;
  std::string text;  // empty until a record is assembled
};

}  // namespace assay
