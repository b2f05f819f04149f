// Every word that a record stores, in each edition, and what logic may know of a limitation.
#pragma once

#include "evidence/gate/edition.hpp"
#include "evidence/gate/limitation.hpp"
#include "evidence/record/catalogue/rows.hpp"
#include "evidence/record/catalogue/template.hpp"

namespace assay {

std::span<const LimitationTopic> limitation_topics();

// None for a code that the catalogue lacks, as a stranger's record may hold.
LimitationTraits traits_of(std::string_view code);

// Whether one of them has that trait.
bool forbids_pass(const Limitations& limitations);

// One edition's words, with a way to write numbers. Each method throws Error if the figures do not fit.
class Wording {
 public:
  // As records of that edition have it.
  explicit Wording(const Edition& edition);

  // The newest words, for whatever is not stored.
  explicit Wording(const NumberFormats& formats) : edition_(kNewestEdition.number), formats_(formats) {}

  std::string say(std::string_view sentence, const Figures& figures = {}) const;

  // Fills in the text.
  void word(Explanation& explanation) const;

  // Fills in the text and the remedy. Needs the figures.
  void word(Limitation& limitation) const;

 private:
  std::string fill(std::string_view text, const json::Value& figures) const;

  int edition_;
  NumberFormats formats_;
};

}  // namespace assay
