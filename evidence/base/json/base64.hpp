#pragma once

// How bytes are held in JSON text.

#include <string>
#include <string_view>

namespace assay {

// The standard alphabet, padded.
std::string to_base64(std::string_view bytes);

// Reads the standard and the URL-safe alphabet, padded or not. Throws Error on anything else.
std::string from_base64(std::string_view text);

}  // namespace assay
