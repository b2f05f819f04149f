#include "evidence/record/catalogue/rows.hpp"

namespace assay {

LimitationTopic layout_limitations() {
  static constexpr LimitationRow kRows[] = {
      {.code = "matched_layouts",
       .traits = {.is_routine = true},
       .meaning =
           "always in matched layouts: the verdict is about their mean, not about the binaries that you ship",
       .advice = "`--layouts as-built`",
       .text = "The verdict is about the mean over {layouts|of layout}, in each of which a function has the "
               "same address in both arms. Edited code has had every place in a cache line, but another "
               "cliff that under {rarest_percent|.0f}% of layouts have need not be seen.",
       .remedy = "To gate the binaries that you ship, use --layouts as-built."},
      {.code = "placement",
       .traits = {.speaks_of_limit = true},
       .meaning = "the programs as built differ beyond the tolerance, and their matched layouts do not",
       .advice = "nothing, unless you tune the shipped binary's layout",
       .text = "As their build links them, the programs differ by {ratio|change}, {claimed?short of "
               "the claimed gain|beyond the tolerance} in each of {pairs|of pair}. In matched layouts they "
               "{claimed?have it|do not}, so that difference is placement.",
       .remedy = "Any other edit may undo it. To hold on to a lucky layout, align the hot loop."},
      {.code = "layouts_partly_matched",
       .traits = {.bears_on = Bearing::change},
       .meaning = "some code or data could not be given the same addresses in both arms",
       .advice = "see whether it is hot; compare `instructions`",
       .text = "Not everything had the same addresses in both arms, so placement may be part of the "
               "ratio.{misplaced? That is so for {misplaced} of {functions|of function}: "
               "{names|printable|cut 80|first 3}.}{without_data? The linker did not place data.}{libraries? "
               "Loaded as built: {libraries|file|printable|first 3}.}",
       .remedy = "If that code is hot, give each function a section of its own, or compare instructions."},
      {.code = "other_linker",
       .traits = {.is_routine = true},
       .meaning = "the project's linker takes no placement, so GNU ld linked the layouts",
       .advice = "link with GNU ld or lld; `--layouts as-built`",
       .text = "The project links with {linker}, which takes no placement. GNU ld linked both arms' layouts "
               "from the same objects.",
       .remedy = "To measure what that linker makes, use --layouts as-built."},
      {.code = "layouts_unmatched",
       .traits = {.bears_on = Bearing::change},
       .meaning = "Assay built both arms but could not match their layouts, and compared them as built",
       .advice = "remove the cause; `--layouts as-built` accepts it",
       .text = "The layouts could not be matched, so the programs were compared as built: "
               "{cause|printable|cut 400}",
       .remedy = "Remove the cause, or ask for --layouts as-built."},
      {.code = "code_layout",
       .traits = {.is_routine = true},
       .meaning = "always for two binaries as built: moving code can change its speed",
       .advice = "name a revision as the baseline, so that layouts are matched",
       .text = {"The verdict is about these two binaries, not their sources. Code can change speed merely by "
                "moving to another address.",
                was(1,
                    "These two binaries were compared, not their sources: code that only moves can change "
                    "speed.")},
       .remedy = {"Compare with a revision in matched layouts, or compare instructions.",
                  was(1, "Configure with ASSAY_STABLE_LAYOUT=ON, or compare instructions.")}},
  };
  return {"Layouts", "layout.md", kRows};
}

}  // namespace assay
