#include <assay/timeline/index_pattern.hpp>
#include <assay/timeline/zone.hpp>

#include "harness/guest/timeline/snapshot.hpp"
#include "harness/guest/timeline/state.hpp"

namespace assay::timeline {
namespace {

using detail::CsvRow;
using detail::current_options;
using detail::state;

void journal_memory(const Sample& sample) {
  if (!sample.memory) return;
  state().journal.add("memory", [&](CsvRow& row) {
    row.number(sample.steady_time_ns).number(sample.memory->vm_kb).number(sample.memory->rss_kb);
  });
}

void record_memory_zone(std::string name, const Sample& start) {
  const Options& options = current_options();
  const Sample end = take_sample(options.capture | Capture::memory, options.sources);
  Record record{std::move(name), {}, end, detail::this_thread().number, (end - start).steady_time_ns()};
  if (start.memory && end.memory) record.zone_rss_change_kb = (end - start).rss_kb();

  state().journal.add("zone", [&](CsvRow& row) {
    row.number(record.thread).number(start.steady_time_ns).number(end.steady_time_ns).text(record.name);
  });
  journal_memory(start);
  journal_memory(end);
  state().marks.add(std::move(record), options.max_marks);
}

}  // namespace

Sample mark(std::string_view name, std::string_view annotation, Tag tag) {
  const bool is_recording = is_enabled();
  const Options& options = current_options();
  const Sample sample = take_sample(is_recording ? options.capture : Capture::steady_only, options.sources);
  if (!is_recording) return sample;

  const detail::ThreadState& thread = detail::this_thread();
  const std::string_view prefix = tag == Tag::use ? std::string_view(thread.tag) : std::string_view();
  state().journal.add("mark", [&](CsvRow& row) {
    row.number(thread.number).number(sample.steady_time_ns).text(prefix).text(name).text(annotation);
  });
  journal_memory(sample);
  state().marks.add({std::string(prefix).append(name), std::string(annotation), sample, thread.number},
                    options.max_marks);
  return sample;
}

void set_thread_tag(std::string_view pattern, std::int64_t index) {
  detail::ThreadState& thread = detail::this_thread();
  thread.tag = IndexPattern(pattern).format(index);
  state().journal.add("tag", [&](CsvRow& row) { row.number(thread.number).text(thread.tag); });
}

void clear_thread_tag() { detail::this_thread().tag.clear(); }

MemoryZone::MemoryZone(std::string_view name) {
  if (!is_enabled()) return;
  name_ = name;
  // Memory is read outside the timed part, at both ends.
  const Sources& sources = current_options().sources;
  const auto memory = take_sample(Capture::memory, {[] { return 0; }, {}, {}, {}, sources.memory}).memory;
  start_ = take_sample(Capture::steady_only, sources);
  start_->memory = memory;
}

MemoryZone::~MemoryZone() {
  try {
    if (start_) record_memory_zone(std::move(name_), *start_);
  } catch (const std::exception&) {
    state().zones.count_drop();
  }
}

void for_each_record(const std::function<void(const Record&)>& visit) { detail::Snapshot().for_each(visit); }

std::vector<Record> records() {
  std::vector<Record> all;
  for_each_record([&](const Record& record) { all.push_back(record); });
  return all;
}

std::optional<std::int64_t> last_rss_change_kb() {
  return state().marks.rss_change_kb(detail::MarkStore::Since::previous);
}

std::optional<std::int64_t> total_rss_change_kb() {
  return state().marks.rss_change_kb(detail::MarkStore::Since::first);
}

std::int64_t dropped() {
  const std::int64_t forgotten = state().forgotten_drops;
  return state().marks.dropped() + state().zones.dropped() - forgotten;
}

void clear() {
  const std::lock_guard lock(state().clearing);
  detail::Snapshot().forget();
}

}  // namespace assay::timeline
