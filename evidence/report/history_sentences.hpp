#pragma once

// What the text and the HTML of a history both say. The results hold users' text unescaped.

#include "evidence/studies/history/history.hpp"

namespace assay {

// "1 of 12 workloads drifted beyond its tolerance".
std::string history_headline(const History& history);

// Which records were used and left out, and in what order they stand.
std::string history_scope(const History& history);

// "1a2b3c4d5e", with a `+` for uncommitted changes; "no commit" outside a repository.
std::string point_label(const HistoryPoint& point);

// "+4.10% (+3.20% to +5.00%)".
std::string change_with_interval(const Estimate& change);

// The finding, and how to confirm it.
std::string drift_sentence(const WorkloadHistory& workload, const Drift& drift);

// What was accepted of the workload and why, the oldest first.
std::vector<std::string> accepted_sentences(const WorkloadHistory& workload);

// Why a comparison is no step of a chain, as a phrase.
std::string_view unchained_phrase(Unchained reason);

// What to do about a history without any step; empty if it has one.
std::string advice_without_steps(const History& history);

}  // namespace assay
