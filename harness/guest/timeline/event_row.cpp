#include "harness/guest/timeline/event_row.hpp"

#include <algorithm>

namespace assay::timeline::detail {
namespace {

enum class Clock { steady, process_cpu, thread_cpu };

struct PhaseColumn {
  const char* name;
  Boundary from;
  Boundary to;
  Clock clock;
};

constexpr std::array kPhaseColumns{
    PhaseColumn{"total_ns", kBegin, kEnd, Clock::steady},
    PhaseColumn{"cpu_before_ns", kBegin, kSubmit, Clock::steady},
    PhaseColumn{"queue_delay_ns", kSubmit, kDeviceStart, Clock::steady},
    PhaseColumn{"device_ns", kDeviceStart, kDeviceEnd, Clock::steady},
    PhaseColumn{"wait_ns", kSubmit, kDeviceEnd, Clock::steady},
    PhaseColumn{"cpu_after_ns", kDeviceEnd, kEnd, Clock::steady},
    PhaseColumn{"process_cpu_before_ns", kBegin, kSubmit, Clock::process_cpu},
    PhaseColumn{"thread_cpu_before_ns", kBegin, kSubmit, Clock::thread_cpu},
    PhaseColumn{"process_cpu_after_ns", kDeviceEnd, kEnd, Clock::process_cpu},
    PhaseColumn{"thread_cpu_after_ns", kDeviceEnd, kEnd, Clock::thread_cpu},
};

std::optional<std::int64_t> phase_ns(const Event& event, const PhaseColumn& phase) {
  const Sample& from = event.at[phase.from].sample;
  const Sample& to = event.at[phase.to].sample;
  if (phase.clock == Clock::steady) return (to - from).steady_time_ns();
  if (phase.clock == Clock::process_cpu) {
    if (!from.process_cpu_ns || !to.process_cpu_ns) return std::nullopt;
    return (to - from).process_cpu_ns();
  }
  // Two threads' CPU clocks have nothing to do with each other.
  const bool is_one_thread = event.at[phase.from].thread == event.at[phase.to].thread;
  if (!is_one_thread || !from.thread_cpu_ns || !to.thread_cpu_ns) return std::nullopt;
  return (to - from).thread_cpu_ns();
}

bool is_column_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

void check_count_name(const std::string& name, const std::vector<std::string>& columns) {
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_column_character)) {
    throw Error("the count '" + name + "' needs a name of letters, digits and underscores");
  }
  if (std::count(columns.begin(), columns.end(), name) > 1) {
    throw Error("the count '" + name + "' has the name of another column");
  }
}

}  // namespace

std::string events_header(const Run& run) {
  std::vector<std::string> columns{"event"};
  for (const char* suffix : {"_ns", "_offset_ns"}) {
    for (const char* boundary : kBoundaryNames) columns.push_back(std::string(boundary) + suffix);
  }
  for (const auto& phase : kPhaseColumns) columns.emplace_back(phase.name);
  columns.insert(columns.end(), run.counts.begin(), run.counts.end());
  for (const char* suffix : {"_process_cpu_ns", "_thread_cpu_ns", "_thread"}) {
    for (const char* boundary : kBoundaryNames) columns.push_back(std::string(boundary) + suffix);
  }
  for (const std::string& count : run.counts) check_count_name(count, columns);

  std::string header;
  CsvRow row(header);
  for (const std::string& column : columns) row.text(column);
  row.end();
  return header;
}

void append_event_row(const Event& event, std::int64_t run_start_ns, std::string& out) {
  CsvRow row(out);
  row.number(event.id);
  for (const Crossing& crossing : event.at) row.number(crossing.sample.steady_time_ns);
  for (const Crossing& crossing : event.at) row.number(crossing.sample.steady_time_ns - run_start_ns);
  for (const auto& phase : kPhaseColumns) row.number(phase_ns(event, phase));
  for (const auto& count : event.counts) row.number(count);
  for (const Crossing& crossing : event.at) row.number(crossing.sample.process_cpu_ns);
  for (const Crossing& crossing : event.at) row.number(crossing.sample.thread_cpu_ns);
  for (const Crossing& crossing : event.at) row.number(crossing.thread);
  row.end();
}

void fill_journal_row(const Event& event, const Run& run, CsvRow& row) {
  row.text(run.name).number(event.id).number(event.at[kBegin].thread);
  for (const Crossing& crossing : event.at) row.number(crossing.sample.steady_time_ns);
  for (const auto& phase : kPhaseColumns) {
    if (phase.clock != Clock::steady) row.number(phase_ns(event, phase));
  }
  for (std::size_t i = 0; i < run.counts.size(); ++i) {
    if (event.counts[i]) row.text(run.counts[i]).number(event.counts[i]);
  }
}

}  // namespace assay::timeline::detail
