#include "harness/provenance/run_notes.hpp"

#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"

namespace assay {

fs::path RunNotes::file_of(const std::vector<std::string>& question) const {
  return folder_ / (sha256(join(question, std::string_view("\0", 1))) + ".facts");
}

std::optional<json::Value> RunNotes::read(const std::vector<std::string>& question) const {
  const auto text = try_read_file(file_of(question));
  return text ? std::optional(json::parse(*text)) : std::nullopt;
}

void RunNotes::write(const std::vector<std::string>& question, const json::Value& facts) const {
  constexpr std::string_view kReplacementCharacter =
      "\xef\xbf\xbd";  // stands for bytes that JSON cannot hold
  const std::string text = json::write(facts, json::Layout::compact);
  if (!contains(text, kReplacementCharacter)) write_file_atomically(file_of(question), text);
}

}  // namespace assay
