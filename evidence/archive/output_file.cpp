#include "evidence/archive/output_file.hpp"

#include <algorithm>
#include <fstream>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/raw_files.hpp"
#include "evidence/record/survey.hpp"
#include "evidence/studies/ranking/ranking.hpp"

namespace assay {
namespace {

std::vector<fs::path> files_of_evidence(const Collection& source) {
  if (source.is_bundle) return {source.root};
  std::vector<fs::path> paths;
  for (const auto* documents : {&source.records, &source.suites}) {
    for (const auto& path : *documents) paths.push_back(source.root / path);
  }
  for (const auto& file : source.files->sizes()) {
    const std::string name = file_name_of(file.first);
    const bool is_raw = name == kObservationsFile || name == kCallsFile || name == kPatchFile ||
                        name == kReachFile || name == kRankingFile || is_trace_file(name);
    if (is_raw) paths.push_back(source.root / file.first);
  }
  return paths;
}

bool is_among(const fs::path& path, const std::vector<fs::path>& others) {
  std::error_code ignored;
  return std::any_of(others.begin(), others.end(),
                     [&](const fs::path& other) { return fs::equivalent(path, other, ignored); });
}

void refuse_input_as_output(const fs::path& path, const std::vector<fs::path>& inputs) {
  if (is_among(path, inputs))
    throw Error("{} is an input, and is not overwritten; choose another --output", printable(path.string()));
}

}  // namespace

void refuse_evidence_as_output(const fs::path& path, const Collection& source) {
  std::error_code ignored;
  if (fs::exists(path, ignored)) refuse_input_as_output(path, files_of_evidence(source));
}

void write_output_file(const fs::path& path, std::string_view content, const Collection& source,
                       const std::vector<fs::path>& other_inputs) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return write_file_atomically(path, content);
  refuse_input_as_output(path, other_inputs);
  refuse_evidence_as_output(path, source);
  if (fs::is_regular_file(fs::symlink_status(path))) return write_file_atomically(path, content);
  std::ofstream stream(path, std::ios::binary);
  if (!(stream << content << std::flush)) throw os_error("write " + printable(path.string()));
}

}  // namespace assay
