#pragma once

#include <functional>

#include "evidence/observation/arm.hpp"
#include "evidence/observation/cpu_profile.hpp"
#include "evidence/observation/source.hpp"

namespace assay {

// Gives the text that has the file's digest, or null. The text must outlive the report's writing.
using SourceLookup = std::function<const std::string*(const SourceFile& file, const SourceFacts& source)>;

// Which functions are shown line by line, and where their text comes from.
struct AnnotationOptions {
  std::vector<std::string> functions;  // names or parts of names; empty takes those that matter most
  std::optional<Arm> only_arm;         // shows that arm's shares in place of a comparison
  bool shows_source = true;
  SourceLookup find_source;  // for text that the evidence does not hold; may be empty
};

}  // namespace assay
