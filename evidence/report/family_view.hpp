#pragma once

// What the formats show of a gate's families of cases.

#include "evidence/report/sweep_view.hpp"
#include "evidence/report/text_sheet.hpp"
#include "evidence/studies/sweeps/family_curves.hpp"

namespace assay {

Chart family_chart(const FamilyCurve& family);

// "+0.20% at n=8 to 3.10x at n=4096".
std::string family_ends(const FamilyCurve& family, const NameQuoter& quote = plain_name);

// Empty unless the ratio is shown to depend on the size.
std::string family_finding(const FamilyCurve& family, const NameQuoter& quote = plain_name);

// Those that a summary shows: their growth changed, or a case of theirs regressed.
std::vector<FamilyCurve> notable_families(std::vector<FamilyCurve> families);

// A line for each, and a plot for the first few whose growth changed. Empty without families.
std::string families_text(const std::vector<FamilyCurve>& families, Detail detail,
                          const ReportOptions& options);

// A section that lists at most `most`. Empty without families.
std::string families_markdown(const std::vector<FamilyCurve>& families, std::size_t most);

}  // namespace assay
