#pragma once

#include <string>

namespace assay {

// The text of docs/limitations.md.
std::string limitations_page();

}  // namespace assay
