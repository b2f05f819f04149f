// Calls each workload once and checks its result. Nothing is timed.

#include <algorithm>
#include <assay/workload.hpp>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace assay {
namespace {

using NamedBody = std::pair<std::string, std::function<void(Workload&)>>;

std::vector<NamedBody>& added_workloads() {
  static std::vector<NamedBody> workloads;
  return workloads;
}

class SingleCall final : public detail::CallTimer {
 public:
  std::size_t next_batch() override { return std::exchange(was_used, true) ? 0 : 1; }
  void start() override {}
  void stop() override {}
  void count_failures(std::size_t /*calls*/) override { has_failed = true; }

  bool has_failed = false;
};

bool passes(const std::string& name) {
  const auto& all = added_workloads();
  const auto found =
      std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.first == name; });
  if (found == all.end()) throw std::logic_error("no workload is named '" + name + "'");
  SingleCall call;
  Workload workload(call);
  found->second(workload);
  if (!call.was_used) throw std::logic_error("the workload '" + name + "' never called measure()");
  std::printf("%-40s %s\n", name.c_str(), call.has_failed ? "failed" : "called once, untimed");
  return !call.has_failed;
}

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the public header declares it so.
bool add_workload(std::string name, std::function<void(Workload&)> body, std::string /*description*/) {
  added_workloads().emplace_back(std::move(name), std::move(body));
  return true;
}

int run_workloads(int argc, char** argv) try {
  std::vector<std::string> names(argv + std::min(argc, 1), argv + argc);
  if (names.empty()) {
    for (const NamedBody& each : added_workloads()) names.push_back(each.first);
  }
  return std::count_if(names.begin(), names.end(), passes) == std::ssize(names) ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

}  // namespace assay
