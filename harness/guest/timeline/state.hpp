// What the process and each thread hold. The process's part is never destroyed, so that recording works in
// static destructors and in threads that outlive main.
#pragma once

#include "harness/guest/timeline/mark_store.hpp"
#include "harness/guest/timeline/zone_names.hpp"
#include "harness/guest/timeline/zone_store.hpp"

namespace assay::timeline::detail {

// A forked child gets a new one: its parent's may be locked, and its writer thread is gone.
struct State {
  State(std::string folder, const State* parent) : journal(std::move(folder)), inherited(parent) {}

  Journal journal;
  MarkStore marks;
  ZoneStore zones{journal};
  const State* inherited;  // keeps it reachable, for leak checkers

  std::mutex clearing;  // held from taking a snapshot to forgetting it
  std::atomic<std::int64_t> forgotten_drops = 0;
};

struct ThreadState {
  std::uint32_t number = 0;
  NameCache names;
  std::string tag;
};

// Null until this_thread is called. Constant initialisation spares each access a guard.
extern constinit thread_local ThreadState* current_thread;

// Null until the thread's first zone.
extern constinit thread_local ZoneRing* current_ring;

ThreadState& this_thread();
State& state();
ZoneNames& zone_names();

// The reference stays valid after a later `enable`.
const Options& current_options();

}  // namespace assay::timeline::detail
