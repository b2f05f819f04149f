#include "evidence/record/catalogue/reference_page.hpp"

#include <fmt/format.h>

#include "evidence/record/catalogue/catalogue.hpp"

namespace assay {

std::string limitations_page() {
  std::string page =
      "<!-- Generated from evidence/record/catalogue by the target `schemas`. -->\n"
      "# What does this limitation mean?\n\n"
      "A record's `limitations` say what its evidence does not show. A rule derives each from an observed "
      "fact. It has a\n"
      "`code` that never changes, the `figures` that it is about, and a `text` and a `remedy` made from "
      "them. The terminal\n"
      "shows those that bear on the verdict; `assay report --full` shows all.\n";
  for (const LimitationTopic& topic : limitation_topics()) {
    page += fmt::format("\n## {0}\n\nSee also [{1}]({1}).\n\n| code | meaning | remedy |\n|---|---|---|\n",
                        topic.title, topic.page);
    for (const LimitationRow& row : topic.rows)
      page += fmt::format("| `{}` | {} | {} |\n", row.code, row.meaning, row.advice);
  }
  return page;
}

}  // namespace assay
