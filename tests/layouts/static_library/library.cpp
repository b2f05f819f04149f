#include "library.hpp"

#include <ctime>
#include <fstream>
#include <iostream>
#include <string>

void benchmark::State::StartKeepRunning() { total_iterations = max_iterations; }
void benchmark::State::FinishKeepRunning() { total_iterations = 0; }

int main(int argc, char** argv) {
  const std::string out_flag = "--benchmark_out=";
  std::string out;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (word.rfind("--benchmark_filter=", 0) == 0 && word.find("count") == std::string::npos) return 0;
    if (word.rfind(out_flag, 0) == 0) out = word.substr(out_flag.size());
  }
  if (out.empty()) return std::cout << "count\n" ? 0 : 1;
  benchmark::State state;
  state.max_iterations = 10000;
  const std::clock_t before = std::clock();
  count(state);
  const double each_ns = static_cast<double>(std::clock() - before) * 1e9 / CLOCKS_PER_SEC / 10000;
  std::ofstream(out)
      << R"({"context": {}, "benchmarks": [{"name": "count", "run_name": "count", "run_type": "iteration",
    "iterations": 10000, "threads": 1, "time_unit": "ns", "real_time": )"
      << each_ns << R"(, "cpu_time": )" << each_ns << "}]}";
}
