#pragma once

#include "evidence/archive/collection.hpp"
#include "evidence/archive/findings.hpp"
#include "evidence/record/record.hpp"

namespace assay {

struct CaseAudit : DocumentAudit {
  std::optional<Record> record;                    // as stored; absent if it breaks the schema
  std::optional<Observations> observations;        // if they were kept and could be read
  std::vector<std::string_view> corrected_faults;  // of its edition, that could touch its verdict
};

// Reads and decodes a document, and gives `audit` its path and digests. If it is absent, the findings say
// why.
std::optional<json::Value> read_document(const FileTree& files, const std::string& path,
                                         std::string_view schema, DocumentAudit& audit);

// The first step: reads the record and checks it against the schema. Raw files are not touched.
CaseAudit read_case(const FileTree& files, const std::string& path);

enum class Keep { record, observations };

// The second step: checks each raw file against its hash, derives the record from them again and compares the
// two. It does nothing if the first step found no record. Bad evidence gives findings, never an exception.
void recompute_case(const FileTree& files, CaseAudit& audit, Keep keep);

}  // namespace assay
