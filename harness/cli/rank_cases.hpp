#pragma once

// The alternatives of `assay rank` that are more than command lines: the cases of programs, and the variants
// that Assay builds.

#include "harness/cli/subcommand.hpp"
#include "harness/workflow/rank/rank.hpp"

namespace assay {

// The options that choose tests, targets and variants, after `own`.
std::vector<Option> with_case_and_variant_options(std::vector<Option> own);

// Whether the command line names a kind of benchmark, tests, a build or a program of callables.
bool ranks_cases_or_variants(const Arguments& arguments);

// Measures and prints one ranking. The request lacks only what the options of `assay rank` itself give.
using RankAndShow = std::function<Ranking(Workspace& workspace, RankRequest request)>;

// Holds the machine, builds, lists, and makes one ranking, or one for each case if several variants have
// several cases. Returns the worst verdict. Throws Error, and Interrupted if nothing had begun.
Verdict rank_cases_or_variants(const Arguments& arguments, const RankAndShow& rank_and_show);

}  // namespace assay
