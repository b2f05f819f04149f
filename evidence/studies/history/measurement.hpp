#pragma once

#include "evidence/archive/collection.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/studies/history/chained_change.hpp"
#include "evidence/studies/history/history.hpp"

namespace assay {

// The little of a record, or of an unaffected case, that a history needs, so that many thousands fit in
// memory.
struct Measurement {
  std::string workload;
  std::string observations_sha256;  // equal for copies of one record
  std::string run_id;
  HistoryPoint point;  // with what the record itself says

  // Empty if the record is `failed`.
  std::string metric;
  Unit unit = Unit::nanoseconds;
  bool higher_is_better = false;
  std::optional<double> max_slowdown;

  // Both present if the record can be a step of a chain.
  std::optional<std::string> baseline_commit;
  std::optional<ChainedChange> step;
  bool is_caught = false;    // the comparison itself, not a budget, is a regression
  bool is_accepted = false;  // it is not, and reads worse under a tolerance that was raised for it
};

Measurement measurement_of(const Record& record, std::string path);

// One for each unaffected case: a step of no change.
std::vector<Measurement> measurements_of(const Suite& suite, const std::string& path);

struct Measurements {
  std::vector<Measurement> read;
  std::vector<std::string> unreadable;  // for each file, where it is and what is wrong
};

// Adds the collection's records and unaffected cases. It reads no raw file, and so verifies nothing.
void read_measurements(const Collection& collection, Measurements& measurements);

}  // namespace assay
