// store_observations OUT RAW [REMOVED...]: each folder in RAW holds the raw files of one case of a run.
// Stores them as evidence under OUT, as the runner would, with a suite that lists the REMOVED names.

#include <set>

#include "evidence/archive/store.hpp"
#include "evidence/base/error.hpp"
#include "evidence/record/suite.hpp"

namespace assay {
namespace {

void store_run(const fs::path& out, const fs::path& raw, std::vector<std::string> removed) {
  SuiteListing listing{.removed = std::move(removed)};
  std::vector<SuiteCase> rows;
  for (const fs::path& folder : std::set<fs::path>(fs::directory_iterator(raw), {})) {
    RawFiles files;
    for (const auto& file : fs::directory_iterator(folder)) files[file.path().filename()] = read_file(file);
    const Evidence evidence = store_evidence(from_raw_files(files), out);
    rows.push_back(suite_case_of(evidence.record, evidence.folder.filename()));
    listing.run_id = evidence.record.identity.run_id;
  }
  write_file_atomically(out / safe_folder_name(listing.run_id) / kSuiteFile,
                        json::write(to_json(make_suite(listing, rows))));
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
