#pragma once

// Reads what Catch2 2.13 and 3 write for `--reporter xml`.

#include <vector>

#include "evidence/observation/failure.hpp"
#include "evidence/observation/imported.hpp"

namespace assay {

inline constexpr std::size_t kMaxCatch2XmlBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxCatch2Cases = 50'000;
inline constexpr std::size_t kMaxCatch2NameBytes = 4096;

// A benchmark, or a test case or section that failed or was skipped and may have kept one from running.
struct Catch2Case {
  std::string name;  // TEST CASE/SECTION.../BENCHMARK; two cases may share one
  bool is_benchmark = false;
  std::optional<double> mean_ns;         // present unless it failed or was skipped
  std::optional<ReportedSpread> spread;  // absent under --benchmark-no-analysis
  std::optional<Failure> failure;        // its message holds no folder of an absolute path
  bool skipped = false;
};

struct Catch2Results {
  std::optional<std::string> program;  // without its folders
  std::optional<std::string> version;  // Catch2 2 does not give it
  std::vector<Catch2Case> cases;       // in the order that they ran; may be empty
};

bool is_catch2_xml(std::string_view text);

// `bytes` are UTF-8, and may hold the program's own output. Throws Error with the line and column of what is
// cut short, malformed or beyond a limit. A run that Catch2 reported as crashed is read as far as it came.
Catch2Results read_catch2_xml(std::string_view bytes);

}  // namespace assay
