#pragma once

#include "harness/project/model/git.hpp"

namespace assay {

// An extended regex, to be taken in any letter case, that every message with a finding matches.
inline constexpr std::string_view kMentionOfTrailer = "assay[-_ ]?accept";

struct MessageTrailers {
  std::vector<std::string> values;     // of each distinct Assay-Accept trailer, unfolded
  std::vector<std::string> misplaced;  // the other lines that look like one
};

// Git says what a trailer is. It is asked about the message and, if that was squashed together by git or a
// hosting service, about each message within it. Throws Error if git fails.
MessageTrailers trailers_in_message(const Git& git, std::string_view message);

// The text without the trailer's key and colon, in any letter case; absent if it does not start with them.
std::optional<std::string_view> after_trailer_key(std::string_view text);

}  // namespace assay
