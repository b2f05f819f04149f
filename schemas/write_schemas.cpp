// write_schemas FOLDER [--check]: writes the JSON Schema of every file that Assay writes, and
// ../docs/limitations.md beside it; or checks that they are current.

#include "evidence/archive/envelope.hpp"
#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
#include "evidence/base/json/schema.hpp"
#include "evidence/base/text.hpp"
#include "evidence/record/catalogue/reference_page.hpp"
#include "evidence/record/suite.hpp"
#include "evidence/studies/history/history.hpp"
#include "evidence/studies/ranking/ranking.hpp"
#include "evidence/studies/validation/validation.hpp"

namespace assay {
namespace {

using Schemas = std::map<std::string, std::string>;

// "assay.evidence/1" is described in evidence-1.schema.json.
template <class Document>
void add(Schemas& schemas) {
  const std::string name = Document{}.schema;
  const std::string file = replace_all(replace_all(name, "assay.", ""), "/", "-") + ".schema.json";
  schemas[file] = json::write(json::schema<Document>(name));
}

int write_schemas(const fs::path& folder, bool check_only) {
  Schemas schemas;
  add<Record>(schemas);
  add<Suite>(schemas);
  add<ReachLog>(schemas);
  add<Ranking>(schemas);
  add<History>(schemas);
  add<Observations>(schemas);
  add<TimelineLog>(schemas);
  add<EventsManifest>(schemas);
  add<CpuProfile>(schemas);
  schemas["signature-1.schema.json"] = json::write(json::schema<Envelope>("A signature's DSSE envelope"));
  schemas["statement-1.schema.json"] = json::write(json::schema<Statement>("A signature's payload"));
  add<HeapProfile>(schemas);
  add<CausalProfile>(schemas);
  add<Validation>(schemas);
  add<TruthManifest>(schemas);
  schemas["../docs/limitations.md"] = limitations_page();

  int stale = 0;
  for (const auto& [file, text] : schemas) {
    if (try_read_file(folder / file) == text) continue;
    if (check_only) {
      fmt::print("{} is out of date; build the target `schemas`\n", file);
      stale = 1;
    } else {
      write_file_atomically(folder / file, text);
    }
  }
  return stale;
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  try {
    return argc < 2 ? 2 : assay::write_schemas(argv[1], argc > 2);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
}
