#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "work.hpp"

TEST_CASE("crashes", "[.]") {
  if (has_fault("crash elsewhere")) std::abort();
}

TEST_CASE("unit test") {
  if (const char* path = std::getenv("NOTE_UNIT_TEST")) std::ofstream(path) << "ran";
  CHECK(!has_fault("assertion elsewhere"));
}

TEST_CASE("plain", "[!benchmark]") {
  REQUIRE(!has_fault("assertion before"));
  const int steps = setting("STEPS", 2000);
  const bool throws = has_fault("exception");
  int calls = 0;
  BENCHMARK("spin") {
    if (throws && ++calls == 5) throw std::runtime_error("the fifth call");
    timed_work(steps);
  };
  CHECK(!has_fault("assertion after"));
}

TEST_CASE("-odd, [name] \"a/b\" <*>", "[.][bench]") {
  SECTION("outer") {
    SECTION("one") {
      BENCHMARK("allocate") { allocate(1); };
    }
    SECTION("two") {
      BENCHMARK("allocate") { allocate(2); };
    }
  }
}

TEST_CASE("generated", "[.]") {
  if (has_fault("crash before")) std::abort();
  const int times = GENERATE(3, 4);
  BENCHMARK("same name") { allocate(times); };
  BENCHMARK("times " + std::to_string(10 * times)) { allocate(10 * times); };
}

TEST_CASE("advanced", "[!benchmark]") {
  BENCHMARK_ADVANCED("inputs")(Catch::Benchmark::Chronometer meter) {
    std::vector<int> inputs(meter.runs(), 5);
    allocate(100);
    untimed_work(inputs.size() * 2000);
    meter.measure([&](int i) {
      allocate(inputs.at(i));
      timed_work(2000);
    });
  };
}

TEST_CASE("state", "[!benchmark]") {
  const int late_steps = setting("LATE_STEPS", 2000);
  SECTION("late") {
    // Only a loop that is far longer than a sample has such an index.
    bool is_late = false;
    BENCHMARK("calls", i) {
      is_late |= i > 2000;
      timed_work(is_late ? late_steps : 2000);
    };
  }
  SECTION("shared") {
    std::int64_t filled = 0;
    BENCHMARK("fill") {
      timed_work(2000);
      ++filled;
    };
    REQUIRE(filled >= setting("LEAST_FILLED", 1));
    BENCHMARK("use") { timed_work(filled > 100 ? late_steps : 2000); };
  }
}
