#pragma once

#include <string>

namespace assay {

// "signal 11 (SIGSEGV, Segmentation fault)".
std::string signal_text(int signal);

}  // namespace assay
