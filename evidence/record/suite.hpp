#pragma once

#include "evidence/record/record.hpp"

namespace assay {

inline constexpr std::string_view kSuiteFile = "suite.json";

// What the harness knows about a run beyond its records.
struct SuiteListing {
  std::string run_id;
  std::vector<std::string> added;
  std::vector<std::string> removed;
  std::vector<std::string> skipped;
  std::vector<std::string> unmeasured;

  void describe(auto& field) {
    field("run_id", run_id, "The run that the records belong to.");
    field("added", added, "Cases that the baseline lacks; they were measured alone.");
    field("removed", removed, "Cases that only the baseline has. They keep the suite from passing.");
    field("skipped", skipped, "Cases that skipped themselves, or that a filter of CTest left out.");
    field("unmeasured", unmeasured,
          "Cases that an interruption or an unsuitable option left out. They keep the suite from passing.");
  }
};

struct SuiteCase {
  std::string name;
  Verdict verdict = Verdict::failed;
  std::string folder;
  std::string observations_sha256;
  std::optional<Ratio> ratio;
  std::optional<double> worsening;
  std::optional<double> median_ns;

  void describe(auto& field) {
    field("name", name, "The case's name.");
    field("verdict", verdict, "Its record's verdict.");
    field("folder", folder, "Its record's folder, relative to this file.");
    field("observations_sha256", observations_sha256, "SHA-256 of its observations.json.");
    field("ratio", ratio, "Candidate over baseline.");
    field("worsening", worsening, "The ratio's estimate, inverted where higher is better.");
    field("median_ns", median_ns, "The median time of a call, in nanoseconds.");
  }
};

struct Suite : SuiteListing {
  std::string schema = "assay.suite/1";
  Verdict verdict = Verdict::failed;
  std::optional<double> geometric_mean;
  std::vector<SuiteCase> cases;

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("verdict", verdict,
          "The worst of the cases' verdicts; at best inconclusive if a case is removed or unmeasured.");
    field("geometric_mean", geometric_mean,
          "Of `worsening`, over the cases in both arms. It has no interval.");
    SuiteListing::describe(field);
    field("cases", cases, "Worst first.");
  }
};

// `folder` is the name of the record's folder.
SuiteCase suite_case_of(const Record& record, std::string folder);

// A pure function of its arguments, in whatever order the cases come.
Suite make_suite(SuiteListing listing, std::vector<SuiteCase> cases);

json::Value to_json(const Suite& suite);
Suite suite_from_json(const json::Value& value);

}  // namespace assay
