#include "harness/guest/timeline/state.hpp"

#include <pthread.h>

#include <assay/timeline/zone.hpp>
#include <cstdlib>

namespace assay::timeline {
namespace detail {

std::atomic<Mode> mode = Mode::off;
constinit thread_local ThreadState* current_thread = nullptr;
constinit thread_local ZoneRing* current_ring = nullptr;

namespace {

// Other threads may still be reading the options that `enable` replaces, so none are ever freed.
struct Settings {
  Options options;
  const Settings* replaced = nullptr;
};

std::string collector_folder() {
  const char* const folder = ::secure_getenv(kFolderVariable);
  return folder != nullptr && *folder == '/' ? folder : "";
}

void end_thread(void* thread);
void lock_names() { zone_names().mutex().lock(); }
void unlock_names() { zone_names().mutex().unlock(); }
void restart_in_child();

struct Globals {
  Globals() {
    ::pthread_key_create(&thread_key, end_thread);
    ::pthread_atfork(lock_names, unlock_names, restart_in_child);
  }

  State* state = new State(collector_folder(), nullptr);
  std::atomic<const Settings*> settings = new Settings;
  ZoneNames names;
  std::atomic<std::uint32_t> threads = 0;

  // Unlike a thread_local's, a key's destructor runs after those of the program's thread_locals, runs again
  // if one of them records, and does not run for the main thread at exit.
  pthread_key_t thread_key{};
};

Globals& globals() {
  static auto* const instance = new Globals;
  return *instance;
}

void end_thread(void* thread) {
  const std::unique_ptr<ThreadState> ended(static_cast<ThreadState*>(thread));
  current_thread = nullptr;
  if (current_ring != nullptr) state().zones.retire(std::exchange(current_ring, nullptr));
}

void restart_in_child() {
  unlock_names();
  globals().state = new State(state().journal.folder(), &state());
  current_ring = nullptr;
}

// The lowest priority that a program may use: before its static constructors, and after its destructors.
[[gnu::constructor(101)]] void enable_if_collected() {
  if (!collector_folder().empty()) enable();
}

[[gnu::destructor(101)]] void hand_over_at_exit() { hand_over(); }

}  // namespace

State& state() { return *globals().state; }
ZoneNames& zone_names() { return globals().names; }
const Options& current_options() { return globals().settings.load(std::memory_order_acquire)->options; }

ThreadState& this_thread() {
  if (current_thread == nullptr) {
    current_thread = new ThreadState{++globals().threads};
    ::pthread_setspecific(globals().thread_key, current_thread);
  }
  return *current_thread;
}

}  // namespace detail

void enable(Options options) {
  const auto mode =
      options.sources.steady_time_ns ? detail::Mode::injected_clock : detail::Mode::system_clock;
  auto* const settings = new detail::Settings{std::move(options)};
  settings->replaced = detail::globals().settings.exchange(settings);
  detail::mode = mode;
}

void disable() noexcept { detail::mode = detail::Mode::off; }
bool is_enabled() noexcept { return detail::mode.load() != detail::Mode::off; }

void hand_over() noexcept {
  try {
    detail::Journal& journal = detail::state().journal;
    if (!journal.is_open()) return;
    // The zones go first, so that each has its name.
    const std::int64_t zones = detail::state().zones.spill_all();
    std::int64_t number = 0;
    for (const std::string_view name : detail::zone_names().all()) {
      journal.add("name", [&](detail::CsvRow& row) { row.number(++number).text(name); });
    }
    const std::int64_t lost = detail::state().zones.dropped();
    journal.add("end", [&](detail::CsvRow& row) { row.number(zones).number(lost); });
    journal.flush();
  } catch (const std::exception&) {
    // Out of memory. The runner reports the journal as unfinished.
  }
}

}  // namespace assay::timeline
