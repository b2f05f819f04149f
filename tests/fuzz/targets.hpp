// One function for each parser. Bad input may throw Error. Any other exception, a sanitizer's report, a
// broken property or an input that takes too long is a finding.
#pragma once

#include <cstdlib>
#include <string_view>

#include "evidence/base/error.hpp"

namespace assay {

// What strangers send.
void fuzz_json(std::string_view input);
void fuzz_import(std::string_view input);
void fuzz_catch2(std::string_view input);
void fuzz_marks(std::string_view input);
void fuzz_record(std::string_view input);
void fuzz_observations(std::string_view input);  // raw files, each after a line "==> NAME"
void fuzz_bundle(std::string_view input);
void fuzz_envelope(std::string_view input);

// What the user types, and what the user's program or build leaves behind.
void fuzz_words(std::string_view input);
void fuzz_journal(std::string_view input);  // a journal, a line "==> zones", and its file of zones
void fuzz_trace(std::string_view input);
void fuzz_cmake_cache(std::string_view input);

inline void require(bool property) {
  if (!property) std::abort();
}

void attempt(auto action) {
  try {
    action();
  } catch (const Error&) {
    return;
  }
}

}  // namespace assay
