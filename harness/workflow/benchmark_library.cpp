#include "harness/workflow/benchmark_library.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/object_file.hpp"

namespace assay {
namespace {

// Its debug information and its full symbol table also name what it does not use.
bool loads_text(const ObjectFile& file, std::string_view text) {
  return std::ranges::any_of(file.segments(), [&](const GElf_Phdr& segment) {
    return segment.p_type == PT_LOAD && contains(file.content_of(segment), text);
  });
}

}  // namespace

std::optional<WorkloadKind> benchmark_library_of(const fs::path& program) {
  // Texts that survive stripping: the name of a type, a variable or an option that the library reads, or a
  // symbol that is imported. Signs of benchmarks come before those of a library that is merely linked. A
  // program of the kind `catch2` may have benchmarks of nanobench too.
  constexpr std::array kTraces{std::pair("BenchmarkFunction5modelIZ", WorkloadKind::catch2),
                               std::pair("NANOBENCH_ENDLESS", WorkloadKind::nanobench),
                               std::pair("6ankerl9nanobench", WorkloadKind::nanobench),
                               std::pair("benchmark_list_tests", WorkloadKind::gbench),
                               std::pair("_ZN9benchmark8internal", WorkloadKind::gbench),
                               std::pair("--benchmark-warmup-time", WorkloadKind::catch2),
                               std::pair("libCatch2", WorkloadKind::catch2)};
  const auto file = ObjectFile::open(program);
  for (const auto& [trace, kind] : kTraces) {
    if (file && loads_text(*file, trace)) return kind;
  }
  return std::nullopt;
}

}  // namespace assay
