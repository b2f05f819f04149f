// Benchmarks whose calls are not all alike: habits [SCALE]. SCALE multiplies only the work that each one
// names, so that one program can be both arms. HABIT selects something that its main() does.

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <locale>
#include <utility>

#include "tests/runner/programs/brief_benchmarks.hpp"
#include "tests/runner/programs/work.hpp"

namespace {

constexpr std::int64_t kCall = 10'000;
std::int64_t scale = 1;
bool is_tracking = false;

[[gnu::noinline]] std::uint64_t steady_work(std::int64_t steps) { return churn(steps); }
[[gnu::noinline]] std::uint64_t late_work(std::int64_t steps) { return churn(steps) + 1; }

void late_inputs(benchmark::State& state) {
  std::int64_t input = 0;
  for ([[maybe_unused]] auto iteration : state)
    input++ % 1000 < 400 ? steady_work(kCall) : late_work(kCall * scale);
}

// Scaled, it prepares once for each loop, and then needs half the time for a call.
void prepares(benchmark::State& state) {
  bool is_prepared = scale == 1;
  for ([[maybe_unused]] auto iteration : state) {
    if (!std::exchange(is_prepared, true)) steady_work(100 * kCall);
    steady_work(scale == 1 ? kCall : kCall / 2);
  }
}

void flushes(benchmark::State& state) {
  static std::int64_t written = 0;
  for ([[maybe_unused]] auto iteration : state)
    steady_work(++written % 500 == 0 ? 100 * kCall * scale : kCall);
}

// The library's own run must get this far on a slow machine too.
void sleeps_late(benchmark::State& state) {
  std::int64_t written = 0;
  for ([[maybe_unused]] auto iteration : state) {
    steady_work(kCall);
    if (++written % 600 == 0 && scale > 1) ::usleep(30'000);
  }
}

void cold(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    [[maybe_unused]] static const auto loaded = steady_work(200 * kCall * scale);
  }
}

void uses_up_input(benchmark::State& state) {
  static int left = 50;
  for ([[maybe_unused]] auto iteration : state) {
    if (left-- == 0) std::abort();
    steady_work(kCall);
  }
}

void logged(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) steady_work(kCall * (is_tracking ? 1000 : scale));
  state.counters["iterations_made"] = state.iterations();
  log_line(std::to_string(state.iterations()));
}

void unscaled(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) steady_work(kCall);
}

struct Tracker : benchmark::MemoryManager {
  void Start() override { is_tracking = true; }
  // The library's versions differ in which of these they declare.
  void Stop(Result* /*result*/) { is_tracking = false; }  // NOLINT(modernize-use-override)
  void Stop(Result& /*result*/) { is_tracking = false; }  // NOLINT(modernize-use-override)
};

struct GroupedDigits : std::numpunct<char> {
  char do_thousands_sep() const override { return ','; }
  std::string do_grouping() const override { return "\1"; }
};

}  // namespace

BENCHMARK(late_inputs);
BENCHMARK(prepares);
BENCHMARK(flushes);
BENCHMARK(sleeps_late);
BENCHMARK(cold)->Iterations(1);
BENCHMARK(uses_up_input)->Iterations(50);
BENCHMARK(logged);
BENCHMARK(logged)->Name("few")->Iterations(5)->Repetitions(2);
BENCHMARK(logged)->Name("named")->ArgName("iterations")->Arg(7);
BENCHMARK(unscaled)->Name("twin");
BENCHMARK(logged)->Name("twin");

int main(int argc, char** argv) {
  const std::string habit = std::getenv("HABIT") != nullptr ? std::getenv("HABIT") : "";
  Tracker tracker;
  if (habit == "tracks") benchmark::RegisterMemoryManager(&tracker);
  if (habit == "chats") std::cout << "Loading data... ";
  if (habit == "chats anew") std::cout << "Process " << ::getpid() << " lists: ";
  if (habit == "localises") std::locale::global(std::locale(std::locale::classic(), new GroupedDigits));
  std::vector<char*> words(argv, argv + argc);
  const bool has_file =
      std::ranges::any_of(words, [](std::string_view word) { return word.starts_with("--benchmark_out="); });
  std::string own_file = "--benchmark_out=own.json";
  if (habit == "keeps its results") words.push_back(own_file.data());
  initialise_briefly(static_cast<int>(words.size()), words.data(), scale);
  benchmark::ConsoleReporter own_reporter;
  benchmark::RunSpecifiedBenchmarks(nullptr, habit == "reports itself" && has_file ? &own_reporter : nullptr);
}
