#include "harness/profilers/symbols/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>

#ifdef ASSAY_HAS_LIBIBERTY
#define HAVE_DECL_BASENAME 1  // or its header declares another than the C library's
#include <libiberty/demangle.h>
#endif

namespace assay {
namespace {

// libstdc++ refuses any longer one, to spare its stack.
constexpr std::size_t kLongestForRuntime = 1024;

// It is as new as the machine's compiler, and so knows that one's manglings.
std::string demangled_by_runtime(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : "";
}

#ifdef ASSAY_HAS_LIBIBERTY
// It takes up to about 250 bytes of stack for each character.
constexpr std::size_t kLongestSymbol = 16'384;

// The same demangler, which lets its limit be lifted. It allocates nothing, so an exception may pass through.
std::string demangled_at_length(const std::string& symbol) try {
  const auto append = [](const char* piece, std::size_t size, void* text) {
    constexpr std::size_t kLongestText = 1'000'000;
    if (static_cast<std::string*>(text)->append(piece, size).size() > kLongestText)
      throw std::length_error("demangled name");
  };
  std::string text;
  const int options = DMGL_PARAMS | DMGL_TYPES | DMGL_NO_RECURSE_LIMIT;
  return cplus_demangle_v3_callback(symbol.c_str(), options, append, &text) != 0 ? text : "";
} catch (const std::length_error&) {
  return "";
}
#else
constexpr std::size_t kLongestSymbol = kLongestForRuntime;

std::string demangled_at_length(const std::string& /*symbol*/) { return ""; }
#endif

}  // namespace

std::size_t longest_demangled_symbol() { return kLongestSymbol; }

std::string demangle(const std::string& symbol) {
  if (symbol.size() <= kLongestForRuntime) return demangled_by_runtime(symbol);
  return symbol.size() <= kLongestSymbol ? demangled_at_length(symbol) : "";
}

}  // namespace assay
