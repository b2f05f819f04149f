#pragma once

#include "evidence/archive/incomplete_runs.hpp"

namespace assay {

enum class Scope { everything, newest_per_workload };

// What checking a collection found.
struct Audit {
  std::vector<CaseAudit> cases;
  std::vector<SuiteAudit> suites;
  std::vector<IncompleteRun> incomplete_runs;  // they verify in part at best

  std::vector<const DocumentAudit*> documents() const;

  // The records, and the suites that add to them: what a digest or a signature stands for.
  std::vector<const DocumentAudit*> identifying_documents() const;

  Standing standing() const;
  std::string digest() const;

  std::int64_t unaffected_cases() const;

  // The worst verdict of the records, suites and rankings that could be read.
  Verdict verdict() const;
};

// Reads each record and suite, but no raw file. A document that cannot be read stays in scope, since it may
// be the newest.
Audit read_documents(const Collection& collection, Scope scope);

// Checks every hash of the documents that were read, and derives every figure again.
void recompute_documents(const Collection& collection, Audit& audit, Keep keep);

// Both steps. It starts no process and writes nothing.
Audit audit_collection(const Collection& collection, Scope scope, Keep keep = Keep::record);

}  // namespace assay
