#pragma once

// The manifests of the ground-truth workloads. They say what to run and what each variant changes, and hold
// no expected figure.

#include "evidence/base/files.hpp"
#include "evidence/observation/causal_profile.hpp"

namespace assay {

struct TruthVariant {
  std::string name;
  TargetKind kind = TargetKind::function;
  std::string change;
  std::optional<bool> decoy;
  std::optional<bool> calls_library;

  void describe(auto& field) {
    field("name", name, "The variant, and the zone around the target that it optimises.");
    field("kind", kind, "A function has the zone's name. A line or a wait is the line after the zone's.");
    field("change", change, "What the variant does differently.");
    field("decoy", decoy, "Whether the target is meant to be hot, and not worth optimising.");
    field("calls_library", calls_library,
          "Whether the line's time is in a library without debug information.");
  }
};

struct TruthManifest {
  std::string schema = "assay.truth/1";
  std::string id;
  std::string description;
  std::string source;
  int threads = 1;
  int items = 1;
  std::vector<TruthVariant> variants;

  void describe(auto& field) {
    field("schema", schema, "The format and its version.");
    field("id", id, "The workload's name on command lines.");
    field("description", description, "What it does.");
    field("source", source, "Its source file, beside the manifest.");
    field("threads", threads, "The threads that can be busy at once.");
    field("items", items, "The pieces of work in a process of about 50 ms.");
    field("variants", variants, "Each optimises one target, and prints the same as the variant `base`.");
  }
};

struct TruthWorkload : TruthManifest {
  std::map<std::string, std::string> line_of_variant;  // "pipeline.cpp:17": the line after its zone
};

// The workloads of the manifests in `folder`, by id. Throws Error if there is none, or one is unusable.
std::vector<TruthWorkload> read_truth_workloads(const fs::path& folder);

// Those with these ids, or all if there are no ids. Throws Error, listing the workloads, for an unknown id.
std::vector<TruthWorkload> select_truth_workloads(std::vector<TruthWorkload> all,
                                                  const std::vector<std::string>& ids);

}  // namespace assay
