#pragma once

#include <optional>
#include <string_view>

namespace assay {

// Where a parameter's value lies on an axis: "1000", "0.5", "1e6", "64K" or "2MB". As in coreutils, K, M and
// G are powers of 1024, also with "iB", and of 1000 with "B". Absent for other text.
std::optional<double> parse_size(std::string_view text);

// Whether a parameter of this name counts threads: "threads", "num_threads", "jobs", "workers" and the like.
bool counts_threads(std::string_view parameter);

// Whether a parameter of this name only numbers settings, so that a power of it means nothing: "level",
// "quality", "seed" and the like.
bool numbers_settings(std::string_view parameter);

}  // namespace assay
