#include "evidence/sections/provenance/flags.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"

namespace assay {

std::vector<std::string> flag_words(const BuildLine& line) {
  try {
    return split_shell_words(line.flags);
  } catch (const Error&) {
    return split(line.flags, ' ');  // debug information holds flags without their quotes
  }
}

bool optimises(const BuildLine& line) {
  bool optimised = false;
  for (const auto& flag : flag_words(line)) {
    if (flag.starts_with("-O")) optimised = flag != "-O0" && flag != "-Og";
  }
  return optimised;
}

bool leaves_code_unchanged(std::string_view flag) {
  if (flag.starts_with("-W")) return flag.size() < 4 || flag[3] != ',';  // -Wl, -Wa and -Wp pass flags on
  return (flag.starts_with("-g") && !flag.starts_with("-gcc")) || flag.starts_with("-fdiagnostics-") ||
         flag.starts_with("-fdebug-prefix-map") || flag.starts_with("-pedantic");
}

}  // namespace assay
