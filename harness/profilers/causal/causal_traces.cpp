#include "harness/profilers/causal/causal_traces.hpp"

#include <algorithm>
#include <cmath>

#include "harness/profilers/trace_file.hpp"

namespace assay {
namespace {

static_assert(static_cast<int>(probe::Waited::marked_thread) == static_cast<int>(WaitKind::marked_thread));

constexpr double kBusyImagePart = 0.1;

void require_sound_trace(bool holds) {
  if (!holds) throw Error("the probe's trace is damaged: it holds an impossible value");
}

// No process lives long enough for more, and sums of these cannot overflow.
std::int64_t sound_count(auto count) {
  require_sound_trace(static_cast<std::uint64_t>(count) >> 50 == 0);
  return static_cast<std::int64_t>(count);
}

std::string mark_text(const probe::MarkName& name) {
  return {name.text.begin(), std::find(name.text.begin(), name.text.begin() + probe::kLongestMarkName, '\0')};
}

CausalWindow window_of(const probe::MeasuredWindow& measured, std::size_t points) {
  const probe::WindowCounts& counts = measured.counts;
  return {counts.real_ns,
          counts.delay_ns,
          counts.paused_ns,
          {counts.visits.begin(), counts.visits.begin() + points},
          {counts.in_flight_ns.begin(), counts.in_flight_ns.begin() + points},
          measured.is_settled != 0};
}

// One program's trace.
class CausalImage {
 public:
  CausalImage(TraceFile& trace, std::string_view summary, CausalTraces& traces)
      : trace_(trace), traces_(traces), summary_(TraceFile::decode<probe::CausalSummaryRecord>(summary)) {
    require_sound_trace(summary_.mark_count <= probe::kMostMarks);
  }

  void add_to(CausalProcess& process, std::size_t points, bool had_delays) {
    ++traces_.images;
    process.threads += sound_count(trace_.header().threads) + sound_count(trace_.header().missed_threads);
    process.missed_threads +=
        sound_count(trace_.header().missed_threads) + sound_count(summary_.unsampled_threads);
    process.lost_records |= summary_.lost_records != 0;
    if (summary_.first_progress_ns == 0) return;
    process.progress_ns += sound_count(std::max<std::int64_t>(summary_.progress_ns, 0));
    read_modules_and_stacks();
    read_visits(traces_.visits);
    read_sites(process, read_samples(process));
    read_experiments(process, points);
    if (had_delays) return;
    read_visits(traces_.undelayed.visits);
    read_waits();
  }

  std::int64_t on_core_ns() const { return sound_count(summary_.on_core_ns); }

 private:
  template <class Record>
  std::vector<Record> all(probe::RecordType type) const {
    std::vector<Record> records;
    for (const std::string_view bytes : trace_.records(type))
      records.push_back(TraceFile::decode<Record>(bytes));
    return records;
  }

  void read_modules_and_stacks() {
    for (const std::string_view bytes : trace_.records(probe::RecordType::module)) {
      const auto record = TraceFile::decode<probe::ModuleRecord>(bytes);
      module_tags_[record.id] = probe::module_tag(record, std::string(bytes.substr(sizeof(record))).c_str());
    }
    for (const std::string_view bytes : trace_.records(probe::RecordType::stack))
      stacks_[TraceFile::decode<probe::StackRecord>(bytes).weight].bytes = bytes;
  }

  void add_addresses(std::string_view record, const RawStack& stack) {
    const std::size_t depth = TraceFile::decode<probe::StackRecord>(record).depth;
    for (std::size_t i = 0; i < depth; ++i) {
      const auto frame = TraceFile::decode<probe::Frame>(
          record.substr(sizeof(probe::StackRecord) + i * sizeof(probe::Frame)));
      const auto tag = module_tags_.find(probe::frame_module(frame));
      if (tag == module_tags_.end()) continue;
      const auto [entry, is_new] =
          traces_.sampled_addresses.try_emplace(probe::make_frame(tag->second, frame));
      if (is_new) entry->second = traces_.namer.add_stack({{stack.addresses[i]}});
    }
  }

  std::optional<int> stack_number(std::uint32_t id, bool is_sampled) {
    const auto found = stacks_.find(id);
    if (id == 0 || found == stacks_.end()) return std::nullopt;
    KnownStack& known = found->second;
    if (!known.number) {
      const RawStack stack = trace_.stack_of(known.bytes, traces_.namer);
      known.number = traces_.namer.add_stack(stack);
      if (is_sampled) add_addresses(known.bytes, stack);
    }
    return known.number;
  }

  void read_visits(std::map<MarkId, std::int64_t>& visits) const {
    for (std::size_t i = 0; i < summary_.mark_count; ++i) {
      const probe::MarkCount& mark = summary_.marks[i];
      if (mark.visits > 0) visits[{mark.name.kind, mark_text(mark.name)}] += sound_count(mark.visits);
    }
  }

  // Returns how many were taken.
  std::int64_t read_samples(CausalProcess& process) {
    std::map<std::uint32_t, std::pair<std::uint64_t, int>> latest;  // segment and stack, by role
    const auto samples = all<probe::CausalSampleRecord>(probe::RecordType::causal_sample);
    for (const auto& sample : samples) {
      SiteSamples& site = traces_.sites[sample.site][sample.role];
      ++site.taken;
      const auto stack = stack_number(sample.stack, true);
      if (!stack || sample.time_ns > summary_.last_progress_ns) continue;
      ++site.by_stack[*stack];
      ++process.samples;
      const auto before = latest.find(sample.role);
      if (before != latest.end() && before->second.first == sample.segment)
        ++site.successive[{before->second.second, *stack}];
      latest[sample.role] = {sample.segment, *stack};
    }
    return std::ssize(samples);
  }

  // Threads run on after the last progress; times are scaled to leave that out.
  void read_sites(CausalProcess& process, std::int64_t samples_taken) {
    const auto on_core = static_cast<double>(on_core_ns());
    const double on_core_part = on_core > 0 ? on_core / (on_core + sound_count(summary_.queued_ns)) : 1;
    double running_ns = 0;
    for (const auto& site : all<probe::CausalSiteRecord>(probe::RecordType::causal_site)) {
      if (const auto stack = stack_number(site.stack, false))
        traces_.site_stacks.try_emplace(site.key, *stack);
      if (site.running_ns <= 0) continue;
      running_ns += sound_count(site.running_ns);
      traces_.sites[site.key][site.role].expected +=
          on_core_part * site.running_ns / traces_.sample_period_ns;
    }
    const double part =
        std::clamp(summary_.progress_ns / std::max(1.0, 1.0 * summary_.observed_ns), 0.0, 1.0);
    const double unseen_ns = running_ns - static_cast<double>(samples_taken * traces_.sample_period_ns);
    process.running_ns += std::llround(part * running_ns);
    process.unseen_ns += std::llround(part * std::max(unseen_ns, 0.0));
  }

  void read_experiments(CausalProcess& process, std::size_t points) {
    for (const auto& record : all<probe::CausalExperimentRecord>(probe::RecordType::causal_experiment)) {
      traces_.active_threads.push_back(record.baseline.active_threads);
      traces_.blocked_threads.push_back(record.baseline.blocked_threads);
      if (record.planned.speedup_percent == 0) {
        const auto log_time = [](const auto& window) {
          return std::log1p(std::max<std::int64_t>(window.counts.real_ns, 0));
        };
        traces_.undelayed.window_gaps.push_back(
            std::abs(log_time(record.baseline) - log_time(record.sped_up)));
        continue;
      }
      process.experiments.push_back({record.planned.target, record.planned.speedup_percent,
                                     record.planned.baseline_first != 0, window_of(record.baseline, points),
                                     window_of(record.sped_up, points)});
    }
  }

  void read_waits() {
    for (const auto& record : all<probe::CausalWaitRecord>(probe::RecordType::causal_wait)) {
      const probe::WaitEdge& edge = record.edge;
      require_sound_trace(edge.kind <= probe::Waited::marked_thread);
      WaitId id{edge.site,      static_cast<WaitKind>(edge.kind), {}, edge.waker_site, edge.waker_before,
                edge.waker_role};
      const bool is_marked = id.kind == WaitKind::marked || id.kind == WaitKind::marked_thread;
      if (is_marked && edge.mark < summary_.mark_count) id.mark = mark_text(summary_.marks[edge.mark].name);
      WaitSum& sum = traces_.undelayed.waits[id];
      sum.count += sound_count(record.count);
      sum.waited_ns += sound_count(record.waited_ns);
    }
  }

  struct KnownStack {
    std::string_view bytes;
    std::optional<int> number;
  };

  TraceFile& trace_;
  CausalTraces& traces_;
  probe::CausalSummaryRecord summary_;
  std::map<std::uint32_t, std::uint32_t> module_tags_;
  std::map<std::uint64_t, KnownStack> stacks_;
};

}  // namespace

CausalProcess CausalTraces::add_process(const fs::path& folder, std::size_t points, bool had_delays) {
  CausalProcess process;
  std::vector<std::int64_t> on_core_ns;
  std::int64_t all_on_core_ns = 0;
  for (const fs::path& path : TraceFile::list(folder)) {
    TraceFile trace(path);
    for (const std::string_view summary : trace.records(probe::RecordType::causal_summary)) {
      CausalImage image(trace, summary, *this);
      image.add_to(process, points, had_delays);
      all_on_core_ns += on_core_ns.emplace_back(image.on_core_ns());
    }
  }
  process.busy_images = std::count_if(on_core_ns.begin(), on_core_ns.end(), [&](std::int64_t each) {
    return each > kBusyImagePart * all_on_core_ns;
  });
  samples += process.samples;
  latest_progress_ns = process.progress_ns;
  if (!had_delays) {
    ++undelayed.processes;
    undelayed.progress_ns += process.progress_ns;
    undelayed.running_ns += process.running_ns;
  }
  return process;
}

}  // namespace assay
