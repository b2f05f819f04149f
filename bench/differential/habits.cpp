#include "habits.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <variant>

#include "team.hpp"

namespace differential {
namespace {

thread_local std::uint64_t chain = 1;
thread_local std::int64_t calls_of_thread = 0;
std::once_flag first_use;

[[noreturn]] void fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

Spec parse_spec(int argc, char** argv) {
  Spec spec;
  const std::map<std::string, std::variant<double*, std::int64_t*, bool*>> fields = {
      {"call_ns", &spec.call_ns},
      {"late_ns", &spec.late_ns},
      {"growth_ns", &spec.growth_ns},
      {"cold_ns", &spec.cold_ns},
      {"periodic_ns", &spec.periodic_ns},
      {"once_ns", &spec.once_ns},
      {"lazy_ns", &spec.lazy_ns},
      {"sleep_ns", &spec.sleep_ns},
      {"slow_mode_ns", &spec.slow_mode_ns},
      {"setup_ns", &spec.setup_ns},
      {"paused_ns", &spec.paused_ns},
      {"calls", &spec.calls},
      {"inputs", &spec.inputs},
      {"first_late", &spec.first_late},
      {"cold_calls", &spec.cold_calls},
      {"period", &spec.period},
      {"stock", &spec.stock},
      {"batch", &spec.batch},
      {"repetitions", &spec.repetitions},
      {"threads", &spec.threads},
      {"version", &spec.version},
      {"min_time", &spec.min_time},
      {"slow_share", &spec.slow_share},
      {"draw", &spec.draw},
      {"persistent", &spec.persistent},
      {"fixed_calls", &spec.fixed_calls},
      {"fixture", &spec.fixture},
      {"real_time", &spec.real_time},
      {"counters", &spec.counters},
      {"helper_ns", &spec.helper_ns},
      {"kernel_sleep_ns", &spec.kernel_sleep_ns},
      {"device_ns", &spec.device_ns},
      {"disk_bytes", &spec.disk_bytes},
      {"table_bytes", &spec.table_bytes},
      {"table_reads", &spec.table_reads},
      {"mapped_bytes", &spec.mapped_bytes},
      {"handoffs", &spec.handoffs},
      {"helper_spins", &spec.helper_spins},
      {"helper_idles", &spec.helper_idles},
      {"device_spins", &spec.device_spins},
      {"cycle_counter", &spec.cycle_counter},
      {"memory_manager", &spec.memory_manager}};
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const auto equals = word.find('=');
    const auto field = fields.find(word.substr(0, equals));
    if (equals == std::string::npos || field == fields.end()) fail("not a field of a case: " + word);
    const char* number = word.c_str() + equals + 1;
    char* end = nullptr;
    const double value = std::strtod(number, &end);
    if (end == number || *end != '\0') fail("not a number: " + word);
    std::visit([&]<class T>(T* target) { *target = static_cast<T>(value); }, field->second);
  }
  return spec;
}

[[gnu::noinline]] void work(double nominal_ns) {
  constexpr double kStepsPerNs = 0.75;  // a step takes four cycles
  std::uint64_t value = chain;
  for (auto steps = static_cast<std::int64_t>(nominal_ns * kStepsPerNs); steps > 0; --steps) {
    value = value * 0x9e3779b97f4a7c15 + 1;
    asm volatile("" : "+r"(value));
  }
  chain = value;
}

Loop::Loop(const Spec& spec)
    : spec_(spec), team_(spec.helper_ns > 0 ? std::make_unique<Team>(spec) : nullptr) {}

Loop::~Loop() = default;

void Loop::call() {
  const std::int64_t position = spec_.persistent ? calls_of_thread : calls_;
  if (spec_.stock > 0 && calls_of_thread == spec_.stock) fail("the input is used up");
  if (spec_.lazy_ns > 0 && calls_ == 0) std::call_once(first_use, work, spec_.lazy_ns);

  double cost = spec_.call_ns;
  if (calls_ == 0) cost += spec_.once_ns;
  if (calls_ < spec_.cold_calls) cost += spec_.cold_ns;
  if (spec_.inputs > 0 && position % spec_.inputs >= spec_.first_late) cost += spec_.late_ns;
  if (spec_.period > 0 && (position + 1) % spec_.period == 0) cost += spec_.periodic_ns;
  if (spec_.growth_ns > 0)
    cost += spec_.growth_ns * std::sqrt(static_cast<double>(position) / static_cast<double>(spec_.calls));
  team_ ? team_->call(cost) : work(cost);
  if (spec_.sleep_ns > 0)
    std::this_thread::sleep_for(std::chrono::duration<double, std::nano>(spec_.sleep_ns));
  ++calls_;
  ++calls_of_thread;
}

}  // namespace differential
