#include "harness/guest/client/callables.hpp"

#include <algorithm>
#include <assay/workload.hpp>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "harness/guest/client/runner_timer.hpp"

namespace assay {
namespace client {

bool arguments_are_only_names = false;

namespace {

// Lets the runner recognise a program of callables without running it.
[[gnu::used, gnu::retain, gnu::section(ASSAY_CALLABLES_SECTION)]] const std::uint32_t kMarker =
    protocol::kVersion;

struct Case {
  std::string name;
  std::string description;
  std::function<void(Workload&)> body;

  void run(detail::CallTimer& timer) const {
    Workload workload(timer);
    body(workload);
    if (!timer.was_used) throw std::logic_error("the workload '" + name + "' never called measure()");
  }
};

std::vector<Case>& registered_cases() {
  static std::vector<Case> cases;
  return cases;
}

const Case& case_named(const std::string& name) {
  const auto& cases = registered_cases();
  const auto is_named = [&](const Case& candidate) { return candidate.name == name; };
  const auto count = std::count_if(cases.begin(), cases.end(), is_named);
  if (count != 1)
    throw std::logic_error((count == 0 ? "no workload is named '" : "several workloads are named '") + name +
                           "'");
  return *std::find_if(cases.begin(), cases.end(), is_named);
}

// For a program that is run by hand: about 50 ms of calls, in growing batches.
class QuickTimer final : public detail::CallTimer {
 public:
  std::size_t next_batch() override {
    constexpr std::int64_t kLongEnoughNs = 50'000'000;
    was_used = true;
    if (calls_per_process > 0) return batch_ = calls < calls_per_process ? 1 : 0;
    return batch_ = total_ns < kLongEnoughNs ? std::clamp<std::int64_t>(calls / 8, 1, 1024) : 0;
  }
  void start() override { total_ns -= read_clock(CLOCK_MONOTONIC); }
  void stop() override {
    total_ns += read_clock(CLOCK_MONOTONIC);
    calls += batch_;
  }
  void count_failures(std::size_t count) override { failures += count; }

  long long calls = 0;
  long long failures = 0;
  std::int64_t total_ns = 0;

 private:
  std::int64_t batch_ = 0;
};

int run_by_hand(std::vector<std::string> names) {
  if (names.empty()) {
    for (const Case& each : registered_cases()) names.push_back(each.name);
  }
  bool all_passed = true;
  for (const auto& name : names) {
    QuickTimer timer;
    case_named(name).run(timer);
    std::printf("%-40s %14.1f ns a call, %lld calls, %lld failed\n", name.c_str(),
                static_cast<double>(timer.total_ns) / timer.calls, timer.calls, timer.failures);
    all_passed = all_passed && timer.failures == 0;
  }
  return all_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

// After the names and descriptions comes the first argument that had to be a name and is none. It has no NUL,
// so release 0.1's runner passes over it.
void list_cases(const char* path, const std::vector<std::string>& arguments) {
  std::string listing;
  for (const Case& each : registered_cases()) listing += each.name + '\0' + each.description + '\0';
  const auto stray = std::find_if(arguments.begin(), arguments.end(), [](const std::string& word) {
    const auto& cases = registered_cases();
    return std::none_of(cases.begin(), cases.end(), [&](const Case& each) { return each.name == word; });
  });
  if (arguments_are_only_names && stray != arguments.end()) listing += *stray;
  std::FILE* file = std::fopen(path, "we");
  const bool written =
      file != nullptr && std::fwrite(listing.data(), 1, listing.size(), file) == listing.size();
  if (file == nullptr || std::fclose(file) != 0 || !written)
    throw std::runtime_error(std::string("cannot write ") + path);
}

}  // namespace
}  // namespace client

bool add_workload(std::string name, std::function<void(Workload&)> body, std::string description) {
  client::registered_cases().push_back({std::move(name), std::move(description), std::move(body)});
  return true;
}

int run_workloads(int argc, char** argv) try {
  if (const char* path = std::getenv(protocol::kListVariable)) {
    client::list_cases(path, {argv + std::min(argc, 1), argv + argc});
    return EXIT_SUCCESS;
  }
  const client::Channel channel = client::Channel::claim();
  const char* name = std::getenv(protocol::kCaseVariable);
  if (!channel.under_runner() || name == nullptr) return client::run_by_hand({argv + 1, argv + argc});
  client::RunnerTimer timer(channel);
  client::case_named(name).run(timer);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return EXIT_FAILURE;
}

}  // namespace assay
