#pragma once

// The test framework that a program's benchmarks live in, and its command line.

#include "harness/os/launch.hpp"

namespace assay {

enum class TestHost { none, catch2, doctest };

// What the files that a launch names show.
struct ProgramTraces {
  TestHost host = TestHost::none;
  bool has_nanobench = false;
};

ProgramTraces traces_in(const Launch& launch);

// Among the test cases that the user's own words select. Others may run as well.
struct HostSelection {
  std::vector<std::string> tests;     // all if empty, Catch2's hidden ones included
  std::vector<std::string> sections;  // a path inside the one test case; only Catch2 heeds it
  std::vector<std::string> excluded;
};

// Makes the words run these test cases, in the same order and with the same random numbers every time, and
// write an XML report.
void select_tests(TestHost host, const HostSelection& selection, const fs::path& report, Command& words);

// Removes each use of an option that takes a value, and returns the last value.
std::optional<std::string> take_option(Command& words, std::initializer_list<std::string_view> spellings);

}  // namespace assay
