// store_observations OUT RAW [REMOVED...]: each folder in RAW holds the raw files of one case of a run.
// Stores them as evidence under OUT, as the runner would, with a suite that lists the REMOVED names.
// If they are the experiments of a ranking, its alternatives are called by their index.

#include <list>
#include <set>

#include "evidence/archive/store.hpp"
#include "evidence/base/error.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"

namespace assay {
namespace {

std::vector<Observations> read_cases(const fs::path& raw) {
  std::vector<Observations> cases;
  for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(raw), {})) {
    RawFiles files;
    for (const auto& file : fs::directory_iterator(folder)) files[file.path().filename()] = read_file(file);
    cases.push_back(from_raw_files(files));
  }
  return cases;
}

std::vector<AlternativeFacts> alternatives_in(const std::vector<Observations>& cases) {
  std::vector<AlternativeFacts> alternatives;
  for (const Observations& each : cases) {
    const auto& arms = each.identity.ranking;
    while (arms && std::ssize(alternatives) <= std::max(arms->candidate, arms->baseline.value_or(0)))
      alternatives.push_back({std::to_string(alternatives.size())});
  }
  return alternatives;
}

void store_run(const fs::path& out, const fs::path& raw, std::vector<std::string> removed) {
  std::vector<Observations> cases = read_cases(raw);
  const std::vector<AlternativeFacts> alternatives = alternatives_in(cases);
  SuiteListing listing{.removed = std::move(removed)};
  std::vector<SuiteCase> rows;
  std::list<Evidence> stored;
  std::vector<RankedRecord> ranked;
  for (Observations& each : cases) {
    if (each.identity.ranking)
      each.identity.ranking->alternatives_sha256 = sha256_of_alternatives(alternatives);
    const Evidence& evidence = stored.emplace_back(store_evidence(std::move(each), out));
    ranked.push_back({&evidence.record, evidence.folder.filename(), &evidence.observations});
    rows.push_back(suite_case_of(evidence.record, evidence.folder.filename()));
    listing.run_id = evidence.record.identity.run_id;
  }
  const fs::path run = out / safe_folder_name(listing.run_id);
  write_file_atomically(run / kSuiteFile, json::write(to_json(make_suite(listing, rows))));
  if (!alternatives.empty())
    write_file_atomically(run / kRankingFile, json::write(to_json(make_ranking(alternatives, ranked))));
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw assay::Error("usage: store_observations OUT RAW [REMOVED...]");
    assay::store_run(argv[1], argv[2], {argv + 3, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
