#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic reach_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "paths_that_ran",
       .meaning = "in suite.json: a case counts as unaffected for the paths that one run of it took",
       .advice = "gate the whole suite now and then, without `--only-affected`",
       .text = "Unaffected cases were not measured. Their grounds hold for the paths that ran: a case whose "
               "path depends on timing, chance or the machine may reach the change in another run.",
       .remedy = "Gate the whole suite now and then, without --only-affected."},
  };
  return {"Unaffected cases", "affected.md", kRows};
}

}  // namespace assay
