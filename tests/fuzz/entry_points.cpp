// libFuzzer's entry points. Each input goes to every parser that ASSAY_FUZZ_PARSERS lists, with commas
// between.

#include <sys/time.h>

#include <array>
#include <csignal>
#include <map>
#include <random>

#include "evidence/base/text.hpp"
#include "tests/fuzz/targets.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace assay {
namespace {

using FuzzedParser = void (*)(std::string_view);

std::vector<FuzzedParser> chosen_parsers() {
  const std::map<std::string, FuzzedParser> all{
      {"json", fuzz_json},       {"import", fuzz_import},     {"catch2", fuzz_catch2},
      {"marks", fuzz_marks},     {"record", fuzz_record},     {"observations", fuzz_observations},
      {"bundle", fuzz_bundle},   {"envelope", fuzz_envelope}, {"words", fuzz_words},
      {"journal", fuzz_journal}, {"trace", fuzz_trace},       {"cmake_cache", fuzz_cmake_cache}};
  const char* names = std::getenv("ASSAY_FUZZ_PARSERS");
  require(names != nullptr);
  std::vector<FuzzedParser> chosen;
  for (const std::string& name : split(names, ',')) chosen.push_back(all.at(name));
  return chosen;
}

// libFuzzer's own timeout counts wall time, which also passes while the process is stopped or starved.
void limit_cpu_time_of_this_input() {
  constexpr itimerval kLimit{.it_value = {.tv_sec = 25}};
  [[maybe_unused]] static const auto previous = std::signal(SIGPROF, [](int) { std::abort(); });
  ::setitimer(ITIMER_PROF, &kLimit, nullptr);
}

// Random bytes nearly always break JSON's syntax. Swapping one number for an awkward one reaches what lies
// behind it.
std::string with_awkward_number(std::string text, std::minstd_rand& random) {
  constexpr std::array kNumbers{"0",
                                "-1",
                                "1",
                                "2",
                                "0.5",
                                "1e308",
                                "-1e308",
                                "5e-324",
                                "2147483647",
                                "9007199254740993",
                                "9223372036854775807",
                                "-9223372036854775808"};
  const std::size_t start = text.find_first_of("-0123456789", random() % (text.size() + 1));
  if (start == std::string::npos) return text;
  return text.replace(start, text.find_first_not_of("+-.0123456789e", start) - start,
                      kNumbers[random() % kNumbers.size()]);
}

}  // namespace
}  // namespace assay

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace assay;
  static const std::vector<FuzzedParser> parsers = chosen_parsers();
  limit_cpu_time_of_this_input();
  for (const FuzzedParser parser : parsers)
    attempt([&] { parser({reinterpret_cast<const char*>(data), size}); });
  return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  std::minstd_rand random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, max_size);
  const std::string text = assay::with_awkward_number({data, data + size}, random).substr(0, max_size);
  std::copy(text.begin(), text.end(), data);
  return text.size();
}
