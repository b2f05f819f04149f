#pragma once

#include <string>
#include <vector>

namespace assay {

// The files whose absolute paths stand in a script, a flag or a list. A path may hold spaces.
std::vector<std::string> files_mentioned_in(const std::string& text);

}  // namespace assay
