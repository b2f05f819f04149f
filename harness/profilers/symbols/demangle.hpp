#pragma once

#include <string>

namespace assay {

// Longer symbols stay mangled: a demangler keeps its tree on the stack.
std::size_t longest_demangled_symbol();

// The C++ declaration that a mangled symbol stands for. Empty if it is malformed or too long, or if its
// back-references would spell out more than a million characters.
std::string demangle(const std::string& symbol);

}  // namespace assay
