#pragma once

#include <functional>

#include "evidence/base/sha256.hpp"
#include "evidence/observation/process.hpp"

namespace assay {

// Takes in one output stream of a process, in constant memory: its size, hash and end.
class OutputSink {
 public:
  static constexpr std::size_t kTailBytes =
      4096;  // more than is stored, which shows redaction that it was cut
  static constexpr std::size_t kMaxLineBytes = 4096;  // a reader gets the start of a longer line

  using LineReader = std::function<void(std::string_view line)>;

  // Starts on a new process. `reader` may be empty.
  void reset(LineReader reader);
  void add(std::string_view bytes);
  Output finish();

  // The last bytes as they came: a trimmed secret would not be recognised. Valid until the next `reset`.
  const std::string& tail() const { return tail_; }

 private:
  void read_lines(std::string_view bytes);

  Sha256 hash_;
  std::int64_t bytes_ = 0;
  std::string tail_;
  std::string line_;
  LineReader reader_;
};

}  // namespace assay
