#pragma once

// Which version of each source file a CPU profile's lines refer to.

#include "evidence/base/files.hpp"
#include "evidence/observation/observations.hpp"

namespace assay {

inline constexpr std::int64_t kLargestSourceBytes = std::int64_t{4} << 20;

// The text that a SourceFile's digest is of.
std::string source_text_of(std::string_view bytes);

// That of a regular file; absent for anything else, or one that is too large or unreadable.
std::optional<std::string> read_source_file(const fs::path& path);

// Gives each arm's CPU profile its `sources`. Takes observations from before redaction.
void describe_sampled_sources(Observations& observations, bool with_text);

}  // namespace assay
