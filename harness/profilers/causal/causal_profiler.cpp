#include "harness/profilers/causal/causal_profiler.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/installation.hpp"
#include "harness/profilers/attachment.hpp"
#include "harness/profilers/causal/causal_schedule.hpp"
#include "harness/profilers/causal/causal_sites.hpp"
#include "harness/profilers/causal/causal_waits.hpp"
#include "harness/profilers/cpu/sampler_choice.hpp"
#include "harness/profilers/cpu/sampler_support.hpp"

namespace assay {
namespace {

constexpr std::int64_t kSamplesToChooseTargets = 400;
// Naming takes long in a large program, so it waits for the samples to grow, and for a multiple of its own
// time.
constexpr double kGrowthBeforeRenaming = 1.2;
constexpr double kGrowthThatForcesRenaming = 2;
constexpr int kRestAfterNaming = 10;

constexpr std::string_view kHowToMarkProgress =
    "A causal profile needs a progress point, and the program reached none. Put ASSAY_PROGRESS(\"name\"); "
    "from "
    "<assay/causal.hpp> (CMake: Assay::causal) where it finishes each piece of work. COZ_PROGRESS does too, "
    "and "
    "so do the calls of a callable or a Google Benchmark case";

// The timer costs nothing and also sees time in the kernel. Samples only apportion time, so few are needed.
SamplerFacts causal_sampler_for(SamplerRequest request) {
  request.event.reset();
  const std::string engine =
      request.engine.value_or(environment_variable(kEngineOverrideVariable).value_or("auto"));
  if (engine == "auto" && !try_cpu_timer()) request.engine = "timer";
  return choose_sampler(request);
}

int cores_allowed() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

ProgressKind progress_kind_of(probe::MarkKind kind) {
  if (kind == probe::MarkKind::calls) return ProgressKind::calls;
  return kind == probe::MarkKind::latency ? ProgressKind::span : ProgressKind::point;
}

// The one that ranks the targets comes first. Throws Error if it was asked for and is missing.
std::vector<MarkId> ranked_points(const std::map<MarkId, std::int64_t>& visits,
                                  const std::optional<std::string>& asked) {
  std::vector<MarkId> points;
  std::vector<std::string> names;
  for (const auto& entry : visits) {
    points.push_back(entry.first);
    names.push_back(printable(entry.first.name));
  }
  const auto rank = [&](const MarkId& point) {
    return std::tuple(point.name == asked, point.kind == probe::MarkKind::calls,
                      point.kind == probe::MarkKind::progress, visits.at(point));
  };
  std::stable_sort(points.begin(), points.end(),
                   [&](const auto& a, const auto& b) { return rank(a) > rank(b); });
  if (points.empty()) throw Error("{}", kHowToMarkProgress);
  if (asked && points.front().name != *asked) {
    throw Error("The program reached no progress point named \"{}\"; it reached {}", printable(*asked),
                join(names, ", "));
  }
  return points;
}

template <class Item>
void write_items(std::ofstream& file, const Item* items, std::size_t count) {
  file.write(reinterpret_cast<const char*>(items), static_cast<std::streamsize>(count * sizeof(Item)));
}

// Experiments go by the samples that precede them, which may have given a target another share than all do.
struct UsedShare {
  double latest = 0;
  double sum = 0;
  double uses = 0;

  void note_use() {
    sum += latest;
    ++uses;
  }
  double drift() const { return sum > 0 ? std::min(std::abs(latest * uses / sum - 1), 1.0) : 0; }
};

class CausalProfiler final : public Profiler {
 public:
  explicit CausalProfiler(const ProfilerSetup& setup)
      : asked_(setup.causal),
        seed_(setup.seed),
        sampler_(causal_sampler_for(setup.sampler)),
        request_{"causal", companion_file(kCausalProbeLibrary), attachment_for(setup.executable),
                 setup.timed_part_only} {
    const std::set<int> speedups(asked_.speedups_percent.begin(), asked_.speedups_percent.end());
    asked_.speedups_percent.assign(speedups.begin(), speedups.end());
    if (!speedups.empty() && (*speedups.begin() < 1 || *speedups.rbegin() > 100))
      throw Error("a speed-up must be from 1% to 100%");
    profile_.engine = sampler_.engine;
    profile_.usable_cores = cores_allowed();
    const bool is_timer = sampler_.engine == SamplerEngine::timer;
    const double rate_hz =
        std::min(*sampler_.requested_rate_hz, is_timer ? kernel_tick_hz() : probe::kHighestRateHz);
    traces_.sample_period_ns = std::llround(1e9 / rate_hz);
    // A timer that is always overdue fires at every tick that finds the thread running, however briefly it
    // runs.
    probe_rate_hz_ = is_timer && rate_hz == kernel_tick_hz() ? probe::kHighestRateHz : std::lround(rate_hz);
    if (!is_timer) perf_events_ready_ = keep_perf_events_ready();
  }

  void prepare(const fs::path& folder, Environment& environment) override {
    // Until a target has come to light, the processes go on gathering samples.
    inserts_delays_ = may_experiment_ && !targets_.empty();
    has_experimented_ |= inserts_delays_;
    request_probe(request_, folder, environment);
    const auto engine = sampler_.engine == SamplerEngine::perf ? probe::Engine::perf : probe::Engine::timer;
    environment[probe::kEngineVariable] = std::to_string(static_cast<int>(engine));
    environment[probe::kEventVariable] = std::to_string(static_cast<int>(probe::Event::cpu_time));
    environment[probe::kRateVariable] = std::to_string(probe_rate_hz_);
    const fs::path plan = fs::absolute(folder) / "causal.plan";
    environment[probe::kCausalPlanVariable] = plan.string();
    if (!points_.empty() && !targets_.empty()) write_plan(plan);
  }

  void collect(const fs::path& folder, Process& /*process*/) override {
    CausalProcess process = traces_.add_process(folder, points_.size(), inserts_delays_);
    for (const CausalExperiment& experiment : process.experiments) {
      if (!inserts_delays_ || experiment.target >= std::ssize(targets_) || experiment.speedup_percent > 100)
        throw Error("the probe's trace is damaged: it holds an experiment that was not planned");
    }
    process.lost_records |= traces_.visits.size() > probe::kMostProgressPoints;
    fruitless_processes_ = may_experiment_ && process.experiments.empty() ? fruitless_processes_ + 1 : 0;
    for (const CausalExperiment& experiment : process.experiments) shares_[experiment.target].note_use();
    profile_.processes.push_back(std::move(process));
    if (is_time_to_learn()) learn();
  }

  bool allow_experiments(bool allowed) override {
    if (allowed) learn();
    may_experiment_ = allowed && !points_.empty();
    return may_experiment_;
  }

  bool has_enough() const override {
    constexpr int kProcessesToTry = 20;
    if (may_experiment_) return fruitless_processes_ >= kProcessesToTry || curves_are_known(profile_);
    if (!profile_.processes.empty() && points_.empty()) return true;
    return asked_.delays && traces_.samples >= kSamplesToChooseTargets;
  }

  std::optional<Profile> finish(bool has_workload_failed) override {
    if (profile_.processes.empty() || has_workload_failed) return std::nullopt;
    const CausalNames names = learn();
    if (points_.empty()) throw NothingToProfile("{}", why_there_are_no_points());
    profile_.waits = name_waits(traces_, names);
    profile_.waits_over_ns = traces_.undelayed.progress_ns;
    for (const std::string& text : asked_.targets) {
      const auto is_match = [&](const ChosenTarget& target) { return target.facts.asked_as == text; };
      if (std::none_of(targets_.begin(), targets_.end(), is_match))
        profile_.unmatched_targets.push_back(text);
    }
    return profile_;
  }

 private:
  // Experiments refer to the points by their order, which therefore ends changing when they begin.
  void choose_points() {
    try {
      if (!has_experimented_) points_ = ranked_points(traces_.undelayed.visits, asked_.progress);
    } catch (const Error& error) {
      problem_ = error.what();
    }
    points_.resize(std::min(points_.size(), probe::kMostProgressPoints));
    profile_.progress.clear();
    for (const MarkId& point : points_)
      profile_.progress.push_back(
          {valid_utf8(point.name), progress_kind_of(point.kind), traces_.visits.at(point)});
  }

  bool is_time_to_learn() const {
    const double growth = traces_.samples / std::max(static_cast<double>(named_samples_), 1.0);
    const bool has_rested = std::chrono::steady_clock::now() >= next_naming_;
    return named_samples_ < 0 || growth >= (has_rested ? kGrowthBeforeRenaming : kGrowthThatForcesRenaming);
  }

  CausalNames learn() {
    const auto began_at = std::chrono::steady_clock::now();
    choose_points();
    CausalNames names(traces_);
    if (!has_experimented_) targets_.clear();
    update_targets(traces_, names, asked_.targets, targets_);
    tables_ = make_site_tables(traces_, names, targets_);
    profile_.targets.clear();
    shares_.resize(targets_.size());
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      shares_[i].latest = targets_[i].facts.samples / std::max(static_cast<double>(traces_.samples), 1.0);
      profile_.targets.emplace_back(targets_[i].facts).time_error =
          std::hypot(tables_.time_errors[i], shares_[i].drift());
    }
    named_samples_ = traces_.samples;
    const auto now = std::chrono::steady_clock::now();
    next_naming_ = now + kRestAfterNaming * (now - began_at);
    return names;
  }

  // Long windows allow few experiments, which must not be spread thin.
  std::vector<int> speedups_to_try(double stretch) const {
    if (!asked_.speedups_percent.empty()) return asked_.speedups_percent;
    return stretch > 1 ? std::vector{50, 100} : std::vector{10, 25, 50, 75, 100};
  }

  void write_plan(const fs::path& path) const {
    probe::CausalPlan plan{.sites = tables_.sites.size(), .addresses = tables_.addresses.size()};
    const double stretch = inserts_delays_ ? window_stretch(traces_.undelayed) : 1;
    plan_windows(traces_, points_.front(), profile_.usable_cores, stretch, plan);
    for (std::size_t i = 0; i < targets_.size(); ++i)
      plan.wait_targets |= targets_[i].facts.kind == TargetKind::wait ? 1U << i : 0;
    for (const MarkId& point : points_) {
      probe::MarkName& name = plan.points[plan.point_count++];
      name.kind = point.kind;
      point.name.copy(name.text.data(), probe::kLongestMarkName);
    }
    plan.schedule = schedule_experiments(profile_, speedups_to_try(stretch), seed_);
    if (!inserts_delays_) {
      for (probe::PlannedExperiment& experiment : plan.schedule) experiment.speedup_percent = 0;
    }
    std::ofstream file(path, std::ios::binary);
    write_items(file, &plan, 1);
    write_items(file, tables_.sites.data(), tables_.sites.size());
    write_items(file, tables_.addresses.data(), tables_.addresses.size());
    if (!file.flush()) throw os_error("write " + path.string());
  }

  std::string why_there_are_no_points() const {
    if (traces_.images > 0) return problem_;
    return fmt::format(
        "The causal probe could not get into the program ({}). It needs one that is dynamically linked, "
        "without sanitisers and without Assay::probe",
        request_.attachment == Attachment::preloaded ? "LD_PRELOAD was dropped"
                                                     : name_of(request_.attachment));
  }

  CausalRequest asked_;
  std::uint64_t seed_;
  SamplerFacts sampler_;
  long probe_rate_hz_ = 0;
  ProbeRequest request_;
  Descriptor perf_events_ready_;

  CausalTraces traces_;
  std::vector<MarkId> points_;
  std::string problem_;  // why there are none
  std::vector<ChosenTarget> targets_;
  SiteTables tables_;
  CausalProfile profile_;
  std::vector<UsedShare> shares_;

  bool may_experiment_ = false;
  bool inserts_delays_ = false;
  bool has_experimented_ = false;
  int fruitless_processes_ = 0;
  std::int64_t named_samples_ = -1;
  std::chrono::steady_clock::time_point next_naming_;
};

}  // namespace

std::unique_ptr<Profiler> make_causal_profiler(const ProfilerSetup& setup) {
  return std::make_unique<CausalProfiler>(setup);
}

}  // namespace assay
