#include "harness/runner/instructions.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <chrono>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/guest/wire/instruction_counter.hpp"

namespace assay {

namespace {

std::optional<std::int64_t> try_hardware_counter(int& error) {
  const Descriptor counter(open_instruction_counter(0, false));
  error = counter ? 0 : errno;
  if (!counter) return std::nullopt;
  ::ioctl(counter.get(), PERF_EVENT_IOC_ENABLE, 0);
  // Long enough for the kernel to rotate counters that share the hardware.
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  while (std::chrono::steady_clock::now() < end) continue;
  ::ioctl(counter.get(), PERF_EVENT_IOC_DISABLE, 0);
  return read_instruction_counter(counter.get());
}

// Null if there is none.
const char* fault_of_hardware(const InstructionCounters& offered) {
  if (offered.error == EACCES || offered.error == EPERM) {
    return offered.paranoid_level > 2
               ? "kernel.perf_event_paranoid is above 2, which denies the hardware counters"
               : "a container or security policy denies perf_event_open, and so the hardware counters";
  }
  if (!offered.trial) return "this machine offers no hardware counters";
  if (offered.kinds_of_core > 1)
    return "this CPU has several kinds of core, and a hardware counter sees only one";
  if (*offered.trial < 0) return "the hardware counters are shared with another program, and would miss some";
  return *offered.trial == 0 ? "this machine's hardware counters count nothing" : nullptr;
}

}  // namespace

int count_kinds_of_core(const fs::path& sysfs) {
  // A core's unit is called "cpu", or lists its cores in "cpus". The others, as of caches, have a "cpumask".
  return static_cast<int>(std::ranges::count_if(
      entries_of(sysfs / "bus/event_source/devices"),
      [](const fs::path& unit) { return unit.filename() == "cpu" || is_present(unit / "cpus"); }));
}

protocol::Counter choose_instruction_counter(const InstructionCounters& offered) {
  const char* fault = fault_of_hardware(offered);
  if (fault == nullptr) return protocol::Counter::hardware;
  if (offered.has_valgrind) return protocol::Counter::valgrind;
  throw Error("counting instructions needs Valgrind, since {}: apt-get install valgrind", fault);
}

protocol::Counter choose_instruction_counter() {
  InstructionCounters offered{count_kinds_of_core("/sys")};
  offered.trial = try_hardware_counter(offered.error);
  offered.has_valgrind = find_program("valgrind").has_value();
  offered.paranoid_level = static_cast<int>(
      parse_integer(read_value("/proc/sys/kernel/perf_event_paranoid").value_or("")).value_or(0));
  return choose_instruction_counter(offered);
}

void run_under_valgrind(Launch& launch, const fs::path& results, bool timed_part_only) {
  static const std::string valgrind = find_program("valgrind").value().string();
  const std::string folder = replace_all(results.string(), "%", "%%");
  launch.arguments[0] = std::exchange(launch.program, valgrind);
  launch.arguments.insert(launch.arguments.begin(),
                          {"valgrind", "--tool=callgrind", "--quiet", "--trace-children=yes", "--vgdb=no",
                           timed_part_only ? "--collect-atstart=no" : "--collect-atstart=yes",
                           "--callgrind-out-file=" + folder + "/callgrind.%p"});
}

std::int64_t take_valgrind_count(const fs::path& results) {
  constexpr std::string_view kTotal = "\ntotals:";
  std::int64_t instructions = 0;
  for (const auto& entry : fs::directory_iterator(results)) {
    if (!entry.path().filename().string().starts_with("callgrind.")) continue;
    const std::string text = read_file(entry.path());
    fs::remove(entry.path());
    const auto at = text.rfind(kTotal);
    if (at != std::string::npos)
      instructions += parse_integer(trim(text.substr(at + kTotal.size()))).value_or(0);
  }
  return instructions;
}

}  // namespace assay
