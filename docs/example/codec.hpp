#pragma once

#include <string>
#include <string_view>

// Replaces repeated text by references to its earlier occurrence.
std::string encode(std::string_view text);

// Restores the text. `packed` must come from encode.
std::string decode(std::string_view packed);
