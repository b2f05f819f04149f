#pragma once

#include "evidence/archive/audit.hpp"
#include "evidence/archive/bundle.hpp"

namespace assay {

// What goes into a bundle: <run id>/<case>/ for each record, each run's suite and reach.json, and signatures
// at the top.
struct Packing {
  BundleContent content;
  std::vector<HashedFile> withheld;              // traces that were left out, or were already gone
  std::vector<std::string> signatures_left_out;  // they stand for other records than these
};

// `audit` is of `collection`, and has found no fault. The result depends on the evidence alone: not on where
// it lies, when it was written or how its records are formatted. Traces larger than `max_trace_bytes` are
// withheld.
Packing pack_evidence(const Collection& collection, const Audit& audit, std::int64_t max_trace_bytes);

// All that a bundle holds.
BundleContent content_of(const FileTree& files);

}  // namespace assay
