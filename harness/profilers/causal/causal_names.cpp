#include "harness/profilers/causal/causal_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// A program that is installed under /usr is still the user's subject; the libraries beside it are not.
bool is_foreign_module(const std::string& path) {
  const std::string name = fs::path(path).filename().string();
  const bool is_system = path.starts_with("/usr/lib") || path.starts_with("/lib");
  return path.starts_with('[') || name.starts_with("libassay_") || (is_system && contains(name, ".so"));
}

bool is_foreign_function(const ProfileFrame& frame) {
  const std::string file = frame.file.value_or("");
  const std::string& name = frame.function;
  return file.starts_with("/usr/include/") || file.starts_with("/usr/lib/") ||
         contains(file, "/include/c++/") || contains(file, "/include/assay/") || name.starts_with("std::") ||
         name.starts_with("__gnu_cxx::") || name.starts_with("assay::") || name.starts_with("benchmark::") ||
         name.ends_with("@plt") || name == "_start";
}

}  // namespace

CausalNames::CausalNames(const CausalTraces& traces) { named_stacks_ = traces.namer.name_stacks(named_); }

bool CausalNames::is_own(const ProfileFrame& frame) const {
  return frame.named && frame.module && !is_foreign_module(named_.modules[*frame.module].path) &&
         !is_foreign_function(frame);
}

std::vector<const ProfileFrame*> CausalNames::frames(int stack) const {
  std::vector<const ProfileFrame*> found;
  for (const int frame : named_.stacks[named_stacks_.at(stack)].frames)
    found.push_back(&named_.frames[frame]);
  return found;
}

std::vector<const ProfileFrame*> CausalNames::own_frames(int stack) const {
  std::vector<const ProfileFrame*> own = frames(stack);
  std::erase_if(own, [&](const ProfileFrame* frame) { return !is_own(*frame); });
  const auto lacks_file = [](const ProfileFrame* frame) { return !frame->file; };
  if (!std::all_of(own.begin(), own.end(), lacks_file)) std::erase_if(own, lacks_file);
  return own;
}

CodePlace CausalNames::place_of(int stack) const {
  const auto own = own_frames(stack);
  if (own.empty()) return {"[library code]"};
  return {own.front()->function, source_line_of(*own.front())};
}

std::optional<std::string> source_line_of(const ProfileFrame& frame) {
  if (!frame.file || !frame.line) return std::nullopt;
  return fmt::format("{}:{}", *frame.file, *frame.line);
}

}  // namespace assay
