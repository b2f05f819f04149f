#include "harness/os/output_sink.hpp"

#include <algorithm>

namespace assay {

void OutputSink::reset(LineReader reader) {
  bytes_ = 0;
  tail_.clear();
  line_.clear();
  reader_ = std::move(reader);
}

void OutputSink::add(std::string_view bytes) {
  hash_.add(bytes);
  bytes_ += std::ssize(bytes);
  tail_ += bytes.substr(bytes.size() - std::min(bytes.size(), kTailBytes));
  if (tail_.size() > kTailBytes) tail_.erase(0, tail_.size() - kTailBytes);
  if (reader_) read_lines(bytes);
}

void OutputSink::read_lines(std::string_view bytes) {
  for (;;) {
    const auto end = bytes.find('\n');
    line_ += bytes.substr(0, std::min(end, kMaxLineBytes - line_.size()));
    if (end == std::string_view::npos) return;
    if (line_.ends_with('\r')) line_.pop_back();
    reader_(line_);
    line_.clear();
    bytes.remove_prefix(end + 1);
  }
}

Output OutputSink::finish() {
  if (reader_ && !line_.empty()) read_lines("\n");
  static const std::string empty_digest = sha256("");
  return {bytes_, bytes_ == 0 ? empty_digest : hash_.finish()};
}

}  // namespace assay
