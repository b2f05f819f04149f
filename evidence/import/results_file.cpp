#include "evidence/import/results_file.hpp"

#include <cmath>
#include <set>

#include "evidence/base/encoding.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/import/catch2_xml.hpp"
#include "evidence/import/marks_results.hpp"

namespace assay {
namespace {

json::Value parse_results(std::string_view decoded, std::size_t file_bytes) {
  const std::string_view text = trim(decoded);
  if (text.empty()) throw Error("it is empty, as when no benchmark matches the filter");
  try {
    return json::parse_lenient(decoded);
  } catch (const Error& error) {
    if (!text.starts_with('{')) {
      throw Error(
          "{}. Write JSON with Google Benchmark's --benchmark_out=FILE or hyperfine's --export-json FILE, "
          "XML with Catch2's --reporter xml --out FILE, or a marks CSV with its header",
          error.what());
    }
    if (text.ends_with('}') && !contains(error.what(), "end of input")) throw;
    throw Error("it seems to be cut short after {} bytes: {}", file_bytes, error.what());
  }
}

ResultsFile results_by_tool(std::string_view bytes, const Metric& metric) {
  std::string text = decode_text(bytes, Unmarked::utf8);  // PowerShell's redirection writes UTF-16
  if (trim(text).starts_with('<') || is_catch2_xml(text)) return catch2_results_file(text);
  const json::Value document = parse_results(std::exchange(text, {}), bytes.size());
  if (document.find("benchmarks") != nullptr) return gbench_results_file(document);
  if (document.find("results") != nullptr) return hyperfine_results_file(document, metric);
  if (document.find("test-run") != nullptr) {
    throw Error("it is Catch2's JSON; write its XML instead, with --reporter xml --out FILE");
  }
  throw Error("it has neither Google Benchmark's \"benchmarks\" nor hyperfine's \"results\"");
}

void number_repeated_names(std::vector<ImportedCase>& cases) {
  std::set<std::string> taken;
  std::map<std::string, int> last_number;
  for (auto& each : cases) {
    const std::string name = each.name;
    int& number = last_number.emplace(name, 1).first->second;
    while (!taken.insert(each.name).second) each.name = fmt::format("{} #{}", name, ++number);
  }
}

}  // namespace

ResultsFile read_results_file(const std::string& name, std::string_view bytes, const Metric& metric) {
  if (auto marks = marks_results_file(name, bytes)) return std::move(*marks);
  try {
    ResultsFile file = results_by_tool(bytes, metric);
    if (file.cases.empty()) throw Error("it holds no results");
    number_repeated_names(file.cases);
    const HashedFile source{fs::path(name).filename(), sha256(bytes), std::ssize(bytes)};
    for (auto& each : file.cases) each.results.file = source;
    return file;
  } catch (const Error& error) {
    throw Error("{}: {}", printable(name), error.what());
  }
}

std::int64_t whole_nanoseconds(double nanoseconds) {
  constexpr double kLongestNs = 1e18;
  if (nanoseconds < 0 || nanoseconds > kLongestNs)
    throw Error("{:g} s is not a possible time", nanoseconds / 1e9);
  return std::llround(nanoseconds);
}

}  // namespace assay
