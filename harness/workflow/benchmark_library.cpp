#include "harness/workflow/benchmark_library.hpp"

#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/object_file.hpp"

namespace assay {

std::optional<WorkloadKind> benchmark_library_of(const fs::path& program) {
  // Texts that survive stripping: a variable or an option that the library reads, or a symbol that is
  // imported.
  constexpr std::array kTraces{std::pair("NANOBENCH_ENDLESS", WorkloadKind::nanobench),
                               std::pair("benchmark_list_tests", WorkloadKind::gbench),
                               std::pair("_ZN9benchmark10Initialize", WorkloadKind::gbench),
                               std::pair("benchmark-samples", WorkloadKind::catch2)};
  const auto file = ObjectFile::open(program);
  for (const auto& [trace, kind] : kTraces) {
    if (file && contains(file->content(), trace)) return kind;
  }
  return std::nullopt;
}

}  // namespace assay
