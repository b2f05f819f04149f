#include "evidence/archive/reach_audit.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/versions.hpp"

namespace assay {
namespace {

// The user may commit while a run goes on, so one record of the survey's commits is enough.
void require_commits_of_run(const Survey& survey, const SuiteAudit& audit, const CasesByPath& cases) {
  const Suite& suite = *audit.suite;
  const SourceFacts& source = survey.source;
  bool has_records = false;
  bool one_agrees = false;
  for (const SuiteCase& row : suite.cases) {
    const auto found = cases.find(audit.record_path(row));
    if (found == cases.end() || !found->second->record) continue;
    const Identity& identity = found->second->record->identity;
    has_records = true;
    one_agrees |= identity.source_commit == source.source_commit &&
                  (!identity.baseline_commit || identity.baseline_commit == source.baseline_commit);
  }
  if ((has_records && !one_agrees) || (suite.sharding && !has_source_of(*suite.sharding, source)))
    throw Error("it is of other commits than the suite");
}

void require_own_surveys(const ReachLog& log, const SuiteAudit& audit, const CasesByPath& cases) {
  const auto run_ids = run_ids_of(*audit.suite);
  const auto accounted = accounted_cases(*audit.suite);
  for (const Survey& survey : log.surveys) {
    if (!run_ids.contains(survey.run_id)) throw Error("it is of another run than the suite");
    for (const CaseReach& each : survey.cases) {
      if (!accounted.contains(each.name))
        throw Error("it has the case {}, which the suite leaves out", abbreviate(printable(each.name), 100));
    }
  }
  // That the others are of the same commits is checked as they are concluded from.
  if (!log.surveys.empty()) require_commits_of_run(log.surveys[0], audit, cases);
}

}  // namespace

bool check_reach(const FileTree& files, SuiteAudit& audit, const CasesByPath& cases) {
  const Suite& suite = *audit.suite;
  const std::string path = audit.reach_path();
  // A run that was killed as it ended may have written the one file and not the other.
  if (!suite.reach && (!files.has(path) || suite.is_open())) return true;
  try {
    if (!suite.reach) throw Error("it is there, and the suite does not name it");
    if (!files.has(path)) throw Error("it is missing, so nothing shows that the cases are unaffected");
    if (edition_of(suite).former.suite_without_methods) throw Error("the suite's edition has no such file");
    const std::string text = files.read(path, kMaxDocumentBytes);
    if (const std::string actual = sha256(text); actual != suite.reach->sha256) {
      throw Error("it has sha256 {}, and the suite says {}", actual,
                  abbreviate(printable(suite.reach->sha256), 70));
    }
    ReachLog log = parse_reach_log(text);
    require_own_surveys(log, audit, cases);
    audit.reach = std::move(log);
    return true;
  } catch (const NewerEvidence& error) {
    audit.findings = {.unreadable = printable(error.what()), .is_newer = true};
  } catch (const Error& error) {
    audit.findings.disagreements.push_back(fmt::format("{}: {}", kReachFile, printable(error.what())));
  }
  return false;
}

}  // namespace assay
