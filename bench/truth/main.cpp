// assay_truth WORKLOAD VARIANT ITEMS: runs one ground-truth workload, and prints its checksum. The manifests
// list the variants; `base` optimises nothing.

#include <array>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "bench/truth/workload.hpp"

namespace truth {
namespace {

struct Workload {
  std::string_view id;
  State (*run)(Job&);
};

constexpr std::array kWorkloads{
    Workload{"allocator-pressure", run_allocator_pressure},
    Workload{"false-hotspot", run_false_hotspot},
    Workload{"global-lock", run_global_lock},
    Workload{"io-wait", run_io_wait},
    Workload{"library-time", run_library_time},
    Workload{"lock-contention", run_lock_contention},
    Workload{"pipeline", run_pipeline},
    Workload{"serial-hotspot", run_serial_hotspot},
};

int refuse(const char* problem, const char* word) {
  std::fprintf(stderr, "assay_truth: %s: %s\n", problem, word);
  return 2;
}

// The zone is what `assay validate` compares, since it leaves out the start and the end of the process.
State run_in_zone(const Workload& workload, Job& job) {
  ASSAY_ZONE("run");
  return workload.run(job);
}

int run_workload(const char* id, const char* variant, std::string_view count) {
  int items = 0;
  const auto parsed = std::from_chars(count.begin(), count.end(), items);
  if (parsed.ptr != count.end() || items < 1) return refuse("not a number of items", count.data());
  for (const Workload& workload : kWorkloads) {
    if (workload.id != id) continue;
    Job job(variant, items);
    const State checksum = run_in_zone(workload, job);
    if (!job.names_a_known_variant()) return refuse("no such variant", variant);
    std::printf("%016" PRIx64 "\n", checksum);
    return 0;
  }
  return refuse("no such workload", id);
}

}  // namespace

void require(bool succeeded, const char* call) {
  if (succeeded) return;
  std::perror(call);
  std::_Exit(1);
}

}  // namespace truth

int main(int argc, char** argv) {
  if (argc != 4) return truth::refuse("usage", "assay_truth WORKLOAD VARIANT ITEMS");
  return truth::run_workload(argv[1], argv[2], argv[3]);
}
