#pragma once

#include <deque>

#include "harness/project/changes/code_graph.hpp"
#include "harness/project/changes/image_file.hpp"

namespace assay {

// A function of the candidate. An object without a section for each function makes one of them all.
struct ImageFunction {
  Fingerprint fingerprint = 0;
  std::optional<int> change;  // its index among the changed functions
};

// A program or shared library that the candidate's build has linked.
struct ProjectImage {
  ComparedImage facts;
  ImageFile candidate;
  std::optional<ImageFile> baseline;
  // What a run depends on besides the functions that it enters. Without functions, that is the whole file.
  Fingerprint frame = 0;
  // Ascending offsets in the file, and the function that starts at each.
  std::vector<std::uint64_t> entries;
  std::vector<ImageFunction> functions;

  const fs::path& file() const { return candidate.elf.path(); }
  bool has_same_code() const { return baseline && baseline->code_sha256 == candidate.code_sha256; }
};

// Where a changed function lies in the candidate's image; nowhere if it was removed.
struct CodeRange {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

struct CodeChanges {
  std::vector<ChangedFunction> functions;
  std::vector<CodeRange> ranges;  // one for each
};

// Compares the files as wholes, with their flags and libraries. Their paths are real ones. Throws Error.
std::deque<ProjectImage> compare_image_files(const Baseline& baseline, const ArmFolders& folders);

// The names of the programs and libraries that the candidate's build could make, and has not.
std::set<std::string> unbuilt_images(const Baseline& baseline);

// What went into the candidate's measured targets, by the build's own account. Throws Error.
std::set<fs::path> files_compiled_for(const Baseline& baseline);

// Compares them function by function, which takes a link of each. An image whose code differs and cannot be
// compared so gets a doubt.
CodeChanges compare_image_functions(const Baseline& baseline, const ArmFolders& folders,
                                    std::deque<ProjectImage>& images);

}  // namespace assay
