#include "evidence/archive/ranking_audit.hpp"

#include <algorithm>

#include "evidence/archive/difference.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/versions.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"

namespace assay {
namespace {

std::vector<RankedRecord> readable_records(const SuiteAudit& audit, const CasesByPath& cases) {
  std::vector<RankedRecord> records;
  for (const SuiteCase& row : audit.suite->cases) {
    const auto found = cases.find(audit.record_path(row));
    if (found == cases.end() || !found->second->record) continue;
    const CaseAudit& own = *found->second;
    records.push_back({&*own.record, row.folder, own.observations ? &*own.observations : nullptr});
  }
  return records;
}

}  // namespace

void check_ranking(const FileTree& files, SuiteAudit& audit, const CasesByPath& cases) {
  const std::vector<RankedRecord> records = readable_records(audit, cases);
  const bool is_owed = std::ranges::any_of(
      records, [](const RankedRecord& each) { return each.record->identity.ranking.has_value(); });
  const std::string path = audit.ranking_path();
  // An open run is incomplete already.
  if (audit.suite->is_open() || (!is_owed && !files.has(path))) return;
  const auto disagree = [&](const std::string& fault) {
    audit.findings.disagreements.push_back(fmt::format("{}: {}", kRankingFile, fault));
  };
  try {
    if (!files.has(path)) throw Error("it is missing, and the records are experiments of a ranking");
    const Ranking& stored =
        audit.ranking.emplace(ranking_from_json(json::parse(files.read(path, kMaxDocumentBytes))));
    const Ranking derived = make_ranking(stored.alternatives, records, edition_of(*audit.suite));
    for (const Difference& difference : differences_between(to_json(stored), to_json(derived)))
      disagree(difference.message());
  } catch (const NewerEvidence& error) {
    audit.findings = {.unreadable = printable(error.what()), .is_newer = true};
  } catch (const Error& error) {
    disagree(printable(error.what()));
  }
}

}  // namespace assay
