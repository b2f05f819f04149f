// A command whose cost is known: chore spin STEPS | threads STEPS | hold MEBIBYTES | describe TAG

#include <sched.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstring>
#include <thread>
#include <vector>

#include "tests/runner/programs/work.hpp"

namespace {

[[gnu::noinline]] void spin(std::int64_t steps) { churn(steps); }

void hold(std::int64_t mebibytes) {
  const std::vector<char> memory(mebibytes << 20, 1);
  asm volatile("" : : "r"(memory.data()) : "memory");
}

// Logs the tag, the length of the program's path, the bytes of argv[0] and the environment, and the CPUs.
void describe(const char* name, const std::string& tag) {
  std::size_t bytes = std::strlen(name);
  for (char** entry = environ; *entry != nullptr; ++entry) bytes += std::strlen(*entry) + 1;
  const auto* path = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));  // NOLINT(*-int-to-ptr)
  cpu_set_t cpus;
  ::sched_getaffinity(0, sizeof cpus, &cpus);
  log_line(tag + " " + std::to_string(std::strlen(path)) + " " + std::to_string(bytes) + " " +
           std::to_string(CPU_COUNT(&cpus)));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string chore = argv[1];
  const std::int64_t amount = std::atoll(argv[2]);
  if (chore == "spin") {
    spin(amount);
  } else if (chore == "threads") {
    std::thread other(spin, amount);
    spin(amount);
    other.join();
  } else if (chore == "hold") {
    hold(amount);
  } else if (chore == "describe") {
    describe(argv[0], argv[2]);
  } else {
    return 2;
  }
}
