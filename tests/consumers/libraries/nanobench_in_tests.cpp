// No package has this header; ASSAY_NANOBENCH names it for the tests.
#if __has_include(<nanobench.h>)

#ifdef IN_DOCTEST
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#else
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif
#include <nanobench.h>

#include "work.hpp"

TEST_CASE("unit test") { CHECK(!has_fault("assertion elsewhere")); }

TEST_CASE("first, hosted") {
  ankerl::nanobench::Bench().run("allocate", [] { allocate(1); });
  CHECK(!has_fault("assertion after"));
}

TEST_CASE("second") {
  ankerl::nanobench::Bench().run("allocate", [] { allocate(2); });
#ifndef IN_DOCTEST
  BENCHMARK("own") { allocate(3); };
#endif
}

#endif
