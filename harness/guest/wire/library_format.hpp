#pragma once

// What the runner and the hooks in Catch2 and nanobench say to each other, besides the protocol's turns.
// These hooks are only ever preloaded, so both sides are of one version.

#include <cstdint>

namespace assay::library {

inline constexpr const char* kRequestVariable = "ASSAY_LIBRARY_REQUEST";  // a Request's bytes, in hexadecimal
inline constexpr const char* kJournalVariable = "ASSAY_LIBRARY_JOURNAL";  // the file to append each Entry to
inline constexpr const char* kReportVariable = "ASSAY_LIBRARY_REPORT";    // the test framework's XML file

inline constexpr std::int64_t kNoLimit = -1;
inline constexpr std::int64_t kNoCall = -2;

// Neither library can list or select benchmarks. So the program runs from its start, one benchmark is
// selected as it comes by, and the others, its siblings, are cut short.
struct Request {
  std::uint64_t key = 0;
  std::int64_t occurrence = 0;  // among the benchmarks with that key, from 1; 0 selects none
  // How long each sibling before and after it may take. Unless that is kNoCall, each makes at least one call,
  // since later code often needs its result.
  std::int64_t earlier_sibling_ns = 0;
  std::int64_t later_sibling_ns = 0;
  std::int64_t as_written = 0;        // the library's own loops make one turn, instead of the ordered ones
  std::int64_t exits_early = 0;       // right after the selected benchmark
  std::int64_t skips_unit_tests = 0;  // Catch2's test cases that can reach no benchmark of its own
  std::int64_t catch2_samples = 100;
  std::int64_t catch2_warm_up_ns = 100'000'000;
};

enum class Library : std::int64_t { catch2, nanobench };

// The settings by which the library would run a benchmark. A loop is a sample of Catch2, or an epoch of
// nanobench.
struct OwnRun {
  Library library = Library::catch2;
  std::int64_t loops = 1;        // that count
  std::int64_t loop_ns = 0;      // that each aims at
  std::int64_t least_calls = 1;  // in each
  std::int64_t fixed_calls = 0;  // in each, unless 0
  std::int64_t warm_up_calls = 0;
  std::int64_t warm_up_ns = 0;
  double batch = 1;  // the operations in one call

  // Whether a turn counts operations in place of calls.
  bool counts_operations() const { return batch > 1; }
};

enum class Event : std::int64_t {
  loaded,          // the program has Catch2 benchmarks
  began,           // a benchmark
  ended_selected,  // its last loop is done
};

struct Entry {
  Event event = Event::began;
  std::uint64_t key = 0;          // a hash of nanobench's name, or of the type of Catch2's body
  std::int64_t report_bytes = 0;  // so far; this tells the test case and the section
  OwnRun own;
  std::int64_t unreached_bodies = 0;  // of the Catch2 benchmarks that the program holds
  std::int64_t name_bytes = 0;        // of nanobench's name, which follows
};

}  // namespace assay::library
