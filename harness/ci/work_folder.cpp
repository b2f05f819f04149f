#include "harness/ci/work_folder.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/json/codec.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr const char* kOutcomeFile = "outcome.json";

}  // namespace

WorkFolder::WorkFolder(const fs::path& root) : root_(resolved(root)) {
  for (const fs::path& entry : entries_of(root_)) {
    const bool is_ours = entry == baseline_file() || entry == cache() || entry == junit_file() ||
                         entry == shards() || entry == merged() || entry == result();
    if (is_ours || entry.filename().string().starts_with('.')) continue;
    throw Error("{} holds {}, which is not Assay's; give --out a folder of its own",
                printable(root_.string()), printable(entry.filename().string()));
  }
  make_ignored_folder(root_);
}

GateOutcome read_outcome(const fs::path& folder) {
  constexpr std::int64_t kMostBytes = 4096;
  try {
    return json::decode<GateOutcome>(json::parse(read_file(folder / kOutcomeFile, kMostBytes)));
  } catch (const Error&) {
    return {};
  }
}

void write_outcome(const fs::path& folder, const GateOutcome& outcome) {
  fs::create_directories(folder);
  write_file_atomically(folder / kOutcomeFile, json::write(json::encode(outcome)));
}

void make_ignored_folder(const fs::path& folder) {
  fs::create_directories(folder);
  if (!is_present(folder / ".gitignore")) write_file_atomically(folder / ".gitignore", "*\n");
}

}  // namespace assay
