#include "harness/runner/instructions.hpp"

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/guest/wire/instruction_counter.hpp"

namespace assay {

protocol::Counter choose_instruction_counter() {
  if (Descriptor(open_instruction_counter(0, false))) return protocol::Counter::hardware;
  if (find_program("valgrind")) return protocol::Counter::valgrind;
  throw Error(
      "counting instructions needs hardware counters, which this machine does not offer, or Valgrind: "
      "apt-get install valgrind");
}

void run_under_valgrind(Launch& launch, const fs::path& results, bool timed_part_only) {
  static const std::string valgrind = find_program("valgrind").value().string();
  const std::string folder = replace_all(results.string(), "%", "%%");
  launch.arguments[0] = std::exchange(launch.program, valgrind);
  launch.arguments.insert(launch.arguments.begin(),
                          {"valgrind", "--tool=callgrind", "--quiet", "--trace-children=yes", "--vgdb=no",
                           timed_part_only ? "--collect-atstart=no" : "--collect-atstart=yes",
                           "--callgrind-out-file=" + folder + "/callgrind.%p"});
}

std::int64_t take_valgrind_count(const fs::path& results) {
  constexpr std::string_view kTotal = "\ntotals:";
  std::int64_t instructions = 0;
  for (const auto& entry : fs::directory_iterator(results)) {
    if (!entry.path().filename().string().starts_with("callgrind.")) continue;
    const std::string text = read_file(entry.path());
    fs::remove(entry.path());
    const auto at = text.rfind(kTotal);
    if (at != std::string::npos)
      instructions += parse_integer(trim(text.substr(at + kTotal.size()))).value_or(0);
  }
  return instructions;
}

}  // namespace assay
