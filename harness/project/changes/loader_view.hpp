#pragma once

#include <span>

#include "harness/project/changes/code_graph.hpp"
#include "harness/project/changes/image_file.hpp"

namespace assay {

// What can be used of an image although none of its functions refers to it: lists of initialisers, sections
// that are found by their names, and exported symbols.
class LoaderView {
 public:
  // `file` must outlive this.
  LoaderView(const ImageFile& file, const Fingerprints& code);

  Fingerprint fingerprint() const;

  // Names what differs. `project` has all of the candidate's images, which may look for a symbol.
  std::optional<std::string> difference_from(const LoaderView& baseline,
                                             std::span<const ImageFile* const> project) const;

 private:
  bool matters_if_added(const std::string& name, std::span<const ImageFile* const> project) const;

  const ImageFile* file_;
  std::vector<std::pair<std::string, Fingerprint>> roots_;  // in the order of their addresses
  std::map<std::string, Fingerprint> exports_;              // without copies of other libraries' variables
};

}  // namespace assay
