#pragma once

#include <assay/timeline/events.hpp>

namespace assay::timeline::detail {

struct RunTotals {
  Sample start;
  std::int64_t events = 0;
  std::int64_t abandoned = 0;
};

// An assay.events-manifest/1 document: strict JSON in UTF-8, whatever bytes the user's text holds.
std::string manifest_json(const Run& run, const RunTotals& totals, std::string_view events_file);

}  // namespace assay::timeline::detail
