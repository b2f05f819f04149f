#pragma once

// Text from a file that may be someone else's, whom its folders may name.

#include <string>
#include <string_view>

namespace assay {

// A path's last part, after either kind of slash.
std::string_view without_folders(std::string_view path);

// One short line, with each absolute path reduced to its last part.
std::string storable_message(std::string_view message);

}  // namespace assay
