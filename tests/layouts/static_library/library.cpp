#include "library.hpp"

#include <ctime>
#include <fstream>
#include <iostream>
#include <map>
#include <string>

int main(int argc, char** argv) {
  benchmark::Initialize();
  std::map<std::string, std::string> flags{{"--benchmark_filter", "count"}, {"--benchmark_repetitions", "1"}};
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    flags[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
  }
  if (flags["--benchmark_filter"].find("count") == std::string::npos) return 0;
  if (flags["--benchmark_min_time"] == "1x") return 1;  // a count is a later version's
  if (flags["--benchmark_out"].empty()) return std::cout << "count\n" ? 0 : 1;

  std::ofstream out(flags["--benchmark_out"]);
  out << R"({"context": {}, "benchmarks": [)";
  for (int repetition = 0; repetition < std::stoi(flags["--benchmark_repetitions"]); ++repetition) {
    benchmark::State state(10000, {}, 0, 1, nullptr, nullptr);
    const std::clock_t before = std::clock();
    count(state);
    const double each_ns = static_cast<double>(std::clock() - before) * 1e9 / CLOCKS_PER_SEC /
                           static_cast<double>(state.max_iterations);
    out << (repetition == 0 ? "" : ",")
        << R"({"name": "count", "run_name": "count", "run_type": "iteration", "threads": 1, "time_unit": "ns",)"
        << R"("iterations": )" << state.max_iterations << R"(, "real_time": )" << each_ns
        << R"(, "cpu_time": )" << each_ns << "}";
  }
  out << "]}";
}
