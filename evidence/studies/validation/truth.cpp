#include "evidence/studies/validation/truth.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/observation/raw_files.hpp"
#include "evidence/observation/versions.hpp"

namespace assay {
namespace {

constexpr std::int64_t kMaxTruthFileBytes = 1 << 20;
constexpr int kMostTruthItems = 1'000'000;

std::string line_after_zone(const std::string& source, const std::vector<std::string>& lines,
                            const std::string& zone) {
  const std::string opening = fmt::format("ASSAY_ZONE(\"{}\")", zone);
  const auto found =
      std::find_if(lines.begin(), lines.end(), [&](const auto& line) { return contains(line, opening); });
  if (found == lines.end()) throw Error("{} has no {}", printable(source), printable(opening));
  return fmt::format("{}:{}", source, found - lines.begin() + 2);
}

TruthWorkload read_truth_workload(const fs::path& manifest) {
  const json::Value value = json::parse(read_file(manifest, kMaxTruthFileBytes));
  require_schema(value.at("schema").as_string(), TruthManifest{}.schema);
  TruthWorkload workload{json::decode<TruthManifest>(value)};
  if (workload.variants.empty()) throw Error("it has no variant");
  if (workload.items < 1 || workload.items > kMostTruthItems)
    throw Error("items is not from 1 to {}", kMostTruthItems);
  const auto lines = split_lines(read_file(manifest.parent_path() / workload.source, kMaxTruthFileBytes));
  for (const TruthVariant& variant : workload.variants)
    workload.line_of_variant[variant.name] = line_after_zone(workload.source, lines, variant.name);
  return workload;
}

}  // namespace

std::vector<TruthWorkload> read_truth_workloads(const fs::path& folder) {
  std::vector<TruthWorkload> workloads;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (path.extension() != ".json") continue;
    try {
      workloads.push_back(read_truth_workload(path));
    } catch (const Error& error) {
      throw Error("{}: {}", printable(path.string()), error.what());
    }
  }
  if (workloads.empty())
    throw Error("{} holds no manifest; build or install Assay completely", printable(folder.string()));
  return workloads;
}

std::vector<TruthWorkload> select_truth_workloads(std::vector<TruthWorkload> all,
                                                  const std::vector<std::string>& ids) {
  std::vector<std::string> known;
  known.reserve(all.size());
  for (const TruthWorkload& workload : all) known.push_back(workload.id);
  for (const std::string& id : ids) {
    if (std::count(known.begin(), known.end(), id) > 0) continue;
    throw Error("'{}' is not a ground-truth workload.{} They are {}.", printable(id), did_you_mean(id, known),
                join(known, ", "));
  }
  std::erase_if(all, [&](const TruthWorkload& workload) {
    return !ids.empty() && std::count(ids.begin(), ids.end(), workload.id) == 0;
  });
  return all;
}

}  // namespace assay
