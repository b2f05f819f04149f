#include <sys/mman.h>

#include <sstream>

#include "evidence/archive/audit.hpp"
#include "evidence/archive/bundle.hpp"
#include "evidence/archive/envelope.hpp"
#include "evidence/base/descriptor.hpp"
#include "evidence/base/json/base64.hpp"
#include "evidence/base/json/canonical.hpp"
#include "evidence/base/text.hpp"
#include "evidence/import/import.hpp"
#include "evidence/import/marks_results.hpp"
#include "evidence/report/formats/formats.hpp"
#include "tests/fuzz/targets.hpp"

namespace assay {
namespace {

void write_every_report(Record record, Observations observations) {
  Report report;
  report.cases.push_back({{}, std::move(record), std::move(observations)});
  for (const auto& format : report_formats()) {
    std::ostringstream out;
    attempt([&] { format.write(report, {}, out); });
  }
}

void import_alone_and_compared(const ResultsFile& file) {
  for (const Import& import : {import_results(file, {}), import_comparison(file, file, {})}) {
    for (const auto& observations : import.cases)
      json::write(to_json(make_record(observations, kNewestEdition, {})));
  }
}

}  // namespace

void fuzz_json(std::string_view input) {
  attempt([&] { json::parse_lenient(input); });
  const json::Value value = json::parse(input);
  const std::string canonical = json::canonical(value);
  require(json::canonical(json::parse(json::write(value))) == canonical);
  require(json::canonical(json::parse(canonical)) == canonical);
}

void fuzz_import(std::string_view input) { import_alone_and_compared(read_results_file("input", input)); }

void fuzz_catch2(std::string_view input) {
  const ResultsFile file = catch2_results_file(input);
  for (const ImportedCase& each : file.cases) {
    require(each.samples.empty() && (each.results.mean_ns || each.failure || each.skipped));
  }
  import_alone_and_compared(file);
}

void fuzz_marks(std::string_view input) {
  if (const auto file = marks_results_file("input", input)) import_alone_and_compared(*file);
}

// A record that does not verify is still reported on, with a warning.
void fuzz_record(std::string_view input) {
  const json::Value document = json::parse(input);
  attempt([&] { suite_from_json(document); });
  write_every_report(record_from_json(document), {});
}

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
  write_every_report(
      record_from_json(json::parse(json::write(to_json(make_record(observations, kNewestEdition, {}))))),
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

}  // namespace assay
