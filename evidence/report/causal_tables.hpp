#pragma once

#include "evidence/report/tables.hpp"

namespace assay {

// The targets, decoys and waits of a causal profile, for the Markdown and the HTML report. None is empty.
std::vector<Table> causal_tables(const CausalSummary& causal);

// What the other causal views share with them.

// "parse", or "line in parse", "sleep in fetch". The source goes beside it.
std::string causal_target_name(const CausalTarget& target);

// "throughput of jobs", "latency of request".
std::string causal_measure_name(CurveMeasure measure, const std::string& point);

// "12.1% (10.9 to 13.3)", without the brackets if there is no interval.
std::string causal_saving_text(const CurvePoint& point);

// At most `most` of the speed-ups that were tried, rising: the largest, about half of it, and so on.
std::vector<double> causal_speedups(const CausalSummary& causal, std::size_t most);

// Null if that speed-up was not tried.
const CurvePoint* causal_point_at(const Curve& curve, double speedup_percent);

// The targets that are decoys, hottest first.
std::vector<const CausalTarget*> causal_decoys(const CausalSummary& causal);

// "lock 41.0%, join 0.2%".
std::string causal_wait_sums(const CausalSummary& causal);

// "parse (json.cpp:40)".
std::string code_place_text(const CodePlace& place);

}  // namespace assay
