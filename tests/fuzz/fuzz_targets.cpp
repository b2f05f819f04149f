// libFuzzer's entry points for everything that reads a stranger's files. ASSAY_FUZZ_TARGET chooses the
// parser. Bad input may throw Error. Any other exception, a sanitizer's report or a broken property is a
// finding.

#include <sys/mman.h>

#include <random>
#include <sstream>

#include "evidence/audit/audit.hpp"
#include "evidence/audit/bundle.hpp"
#include "evidence/audit/envelope.hpp"
#include "evidence/import/import.hpp"
#include "evidence/json/base64.hpp"
#include "evidence/json/canonical.hpp"
#include "evidence/record/budget.hpp"
#include "evidence/report/report.hpp"
#include "evidence/support/descriptor.hpp"
#include "evidence/support/error.hpp"
#include "evidence/support/shell_words.hpp"
#include "evidence/support/text.hpp"
#include "evidence/support/units.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace assay {
namespace {

void require(bool property) {
  if (!property) std::abort();
}

void attempt(auto action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

void write_every_report(Record record, Observations observations) {
  Report report;
  report.cases.push_back({{}, std::move(record), std::move(observations)});
  for (const auto& format : report_formats()) {
    std::ostringstream out;
    attempt([&] { format.write(report, {}, out); });
  }
}

void fuzz_json(std::string_view input) {
  attempt([&] { json::parse_lenient(input); });
  const json::Value value = json::parse(input);
  const std::string canonical = json::canonical(value);
  require(json::canonical(json::parse(json::write(value))) == canonical);
  require(json::canonical(json::parse(canonical)) == canonical);
}

void fuzz_import(std::string_view input) {
  const ResultsFile file = read_results_file("input", input);
  for (const Import& import : {import_results(file, {}), import_comparison(file, file, {})}) {
    for (const auto& observations : import.cases) json::write(to_json(make_record(observations, {})));
  }
}

// A record that does not verify is still reported on, with a warning.
void fuzz_record(std::string_view input) {
  const json::Value document = json::parse(input);
  attempt([&] { suite_from_json(document); });
  write_every_report(record_from_json(document), {});
}

// The input is raw files, each after a line "==> NAME".
void fuzz_observations(std::string_view input) {
  constexpr std::string_view kMark = "\n==> ";
  RawFiles files;
  while (input.starts_with(kMark)) {
    input.remove_prefix(kMark.size());
    const std::string_view file = input.substr(0, input.find(kMark));
    const std::size_t name_length = std::min(file.find('\n'), file.size());
    files.emplace(file.substr(0, name_length), file.substr(std::min(name_length + 1, file.size())));
    input.remove_prefix(file.size());
  }
  const Observations observations = from_raw_files(files);
  write_every_report(record_from_json(json::parse(json::write(to_json(make_record(observations, {}))))),
                     observations);
}

void fuzz_bundle(std::string_view input) {
  const Descriptor memory(::memfd_create("bundle", 0));
  require(::write(memory.get(), input.data(), input.size()) == std::ssize(input));
  const fs::path path = fmt::format("/proc/self/fd/{}", memory.get());
  const Collection collection = collect(path, open_bundle(path));
  for (const auto& file : collection.files->sizes())
    require(!file.first.starts_with('/') && !contains("/" + file.first + "/", "/../"));
  audit_collection(collection, Scope::newest_per_workload);
}

void fuzz_envelope(std::string_view input) {
  static const Ed25519Key key(std::getenv("ASSAY_FUZZ_KEY"));
  require(from_base64(to_base64(input)) == input);
  claimed_digest(input);
  unseal(input, key);
}

void fuzz_words(std::string_view input) {
  attempt([&] { parse_duration(input); });
  attempt([&] { parse_bytes(input); });
  attempt([&] { parse_percent(input); });
  attempt([&] { parse_metric(input); });
  attempt([&] { parse_budget(std::string(input), Plan{}); });
  require(valid_utf8(printable(input)) == printable(input));
  const auto words = split_shell_words(input);
  require(split_shell_words(quote_shell_words(words)) == words);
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
  static const auto target = std::map<std::string, void (*)(std::string_view)>{
      {"json", fuzz_json},     {"import", fuzz_import},
      {"record", fuzz_record}, {"observations", fuzz_observations},
      {"bundle", fuzz_bundle}, {"envelope", fuzz_envelope},
      {"words", fuzz_words}}.at(std::getenv("ASSAY_FUZZ_TARGET"));
  attempt([&] { target({reinterpret_cast<const char*>(data), size}); });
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
