#pragma once

// Facts that the cases of one run have in common, found out by the first that asks. They are kept in files,
// since the cases may be measured by different processes.

#include "evidence/base/files.hpp"
#include "evidence/base/json/codec.hpp"

namespace assay {

class RunNotes {
 public:
  // Keeps nothing.
  RunNotes() = default;
  // `folder` exists, and goes when the run ends: what is noted there is not redacted.
  explicit RunNotes(fs::path folder) : folder_(std::move(folder)) {}

  bool keeps_anything() const { return !folder_.empty(); }

  // `question` is all that the answer depends on within a run.
  template <class Facts>
  Facts answer(const std::vector<std::string>& question, const auto& find_out) const {
    if (!keeps_anything()) return find_out();
    if (const auto noted = read(question)) return json::decode<Facts>(*noted);
    Facts facts = find_out();
    write(question, json::encode(facts));
    return facts;
  }

 private:
  fs::path file_of(const std::vector<std::string>& question) const;
  std::optional<json::Value> read(const std::vector<std::string>& question) const;
  void write(const std::vector<std::string>& question, const json::Value& facts) const;

  fs::path folder_;
};

}  // namespace assay
