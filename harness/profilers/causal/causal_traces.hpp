// Gathers what the causal tool wrote, one repetition at a time.
#pragma once

#include "evidence/base/files.hpp"
#include "evidence/observation/causal_profile.hpp"
#include "harness/guest/wire/causal_format.hpp"
#include "harness/profilers/symbols/stack_namer.hpp"

namespace assay {

using SiteKey = std::uint64_t;

// The segments that began at one site in one role. Stacks are the namer's raw numbers.
struct SiteSamples {
  std::map<int, std::int64_t> by_stack;
  std::map<std::pair<int, int>, std::int64_t> successive;  // two samples of one segment
  std::int64_t taken = 0;                                  // also those after the last progress
  double expected = 0;                                     // had the thread never blocked unseen
};

struct MarkId {
  probe::MarkKind kind = probe::MarkKind::progress;
  std::string name;

  auto operator<=>(const MarkId&) const = default;
};

struct WaitId {
  SiteKey site = 0;
  WaitKind kind = WaitKind::sleep;
  std::string mark;
  SiteKey waker_site = 0;
  SiteKey waker_before = 0;
  std::uint32_t waker_role = 0;

  auto operator<=>(const WaitId&) const = default;
};

struct WaitSum {
  std::int64_t count = 0;
  std::int64_t waited_ns = 0;
};

// What only processes without delays can tell.
struct UndelayedTotals {
  std::int64_t processes = 0;
  std::int64_t progress_ns = 0;
  std::int64_t running_ns = 0;
  std::map<MarkId, std::int64_t> visits;
  std::map<WaitId, WaitSum> waits;
  // For each two neighbouring windows of as many visits, the log of the longer over the shorter.
  std::vector<double> window_gaps;
};

struct CausalTraces {
  std::int64_t sample_period_ns = 0;
  StackNamer namer;
  std::int64_t images = 0;
  std::int64_t samples = 0;
  std::map<SiteKey, std::map<std::uint32_t, SiteSamples>> sites;  // and by role
  std::map<SiteKey, int> site_stacks;
  std::map<probe::Frame, int> sampled_addresses;  // tagged frames, each as a stack of its own
  std::map<MarkId, std::int64_t> visits;
  UndelayedTotals undelayed;
  std::int64_t latest_progress_ns = 0;  // of the last process
  // Of each baseline window.
  std::vector<double> active_threads;
  std::vector<double> blocked_threads;

  // Reads the traces that a process and its children left in `folder`. `points` is the number of progress
  // points in its plan. Throws Error if a trace is damaged.
  CausalProcess add_process(const fs::path& folder, std::size_t points, bool had_delays);
};

}  // namespace assay
