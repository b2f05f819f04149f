#pragma once

// What every format tells a change's reviewer: how the gate was weakened, what was accepted, and how to
// accept what fails. Users' text is as it was stored, and not escaped.

#include "evidence/report/report.hpp"

namespace assay {

struct ReviewNote {
  std::string subject;  // a name, a pattern, a file or a line of a message
  std::string text;
};

struct ReviewTopic {
  std::string_view label;  // one word, for a margin
  std::string_view title;
  std::vector<ReviewNote> notes;
};

struct ReviewView {
  std::vector<ReviewTopic> topics;  // none is empty
  std::string before_lines;
  std::vector<std::string> lines_to_paste;  // printable; they work only whole, and a trailer only unindented
  std::string after_lines;

  bool is_empty() const { return topics.empty() && lines_to_paste.empty(); }
};

// Holds at most `most` notes of a topic and lines to paste, and says how many it leaves out.
ReviewView review_view_of(const Suite& suite, std::size_t most);
ReviewView review_view_of(const Report& report, std::size_t most);

// Whether it passed under a raised tolerance, and reads worse than its usual one allows.
bool is_accepted_slowdown(const Record& record);

// "up to 15%, by commit 1a2b3c4d5e: checks every index".
std::string acceptance_phrase(const Acceptance& acceptance);

}  // namespace assay
