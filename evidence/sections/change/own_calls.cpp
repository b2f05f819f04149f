#include "evidence/sections/change/own_calls.hpp"

#include <set>

#include "evidence/base/text.hpp"
#include "evidence/sections/cpu/weights.hpp"

namespace assay {
namespace {

bool is_system_path(std::string_view path) {
  return path.starts_with("/usr/") || path.starts_with("/lib/") || path.starts_with("/lib64/") ||
         path.starts_with('[') || contains(path, "/include/c++/");
}

bool is_in_system_module(const CallStacks& profile, const ProfileFrame& frame) {
  if (!frame.module) return true;
  const std::string& path = profile.modules[*frame.module].path;
  return is_system_path(path) || contains(path, "/lib/assay/");
}

bool has_library_name(std::string_view function) {
  return function.starts_with("std::") || function.starts_with("__gnu_cxx::") || function.ends_with("@plt") ||
         function.starts_with("assay::") || function == "_start";
}

// An offset into one arm's module means nothing in the other's.
std::string common_name(const CallStacks& profile, const ProfileFrame& frame) {
  if (frame.named) return frame.function;
  if (!is_in_system_module(profile, frame)) return "[unnamed code]";
  return frame.function.substr(0, frame.function.rfind("+0x"));
}

void add_functions_without_lines(const CpuProfile& profile, std::set<std::string>& functions) {
  std::set<std::string_view> with_lines;
  for (const ProfileFrame& frame : profile.frames) {
    if (frame.file) with_lines.insert(frame.function);
  }
  for (const ProfileFrame& frame : profile.frames) {
    if (!frame.inlined && !with_lines.contains(frame.function)) functions.insert(common_name(profile, frame));
  }
}

// All that follows from a frame alone is worked out once.
struct ReadFrame {
  const ProfileFrame* frame = nullptr;
  FunctionId function = 0;
  bool is_opaque = false;  // its function has no debug information
  bool is_own = false;
  bool is_own_if_opaque = false;
};

OwnStack reduce_stack(const ProfileStack& stack, const std::vector<ReadFrame>& frames) {
  OwnStack reduced;
  const ReadFrame* leaf = &frames[stack.frames.back()];
  const ReadFrame* host = leaf;
  for (auto index = stack.frames.rbegin(); index != stack.frames.rend(); ++index) {
    const ReadFrame& read = frames[*index];
    if (!read.frame->inlined) host = &read;
    if (host->is_opaque && read.frame->inlined && index != stack.frames.rbegin()) continue;
    leaf = &read;
    reduced.functions.push_back(read.function);
    if (host->is_opaque ? read.is_own_if_opaque : read.is_own)
      reduced.calls.push_back({read.function, host->function, read.frame});
  }
  reduced.has_own_code = !reduced.calls.empty();
  if (!reduced.has_own_code) reduced.calls.push_back({leaf->function, host->function, leaf->frame});
  reduced.charged = reduced.calls.size() - 1;
  if (reduced.calls.back().frame != leaf->frame) reduced.leaf = leaf->function;
  return reduced;
}

}  // namespace

bool is_own_code(const CallStacks& profile, const ProfileFrame& frame) {
  return !is_in_system_module(profile, frame) && !has_library_name(frame.function) &&
         !is_system_path(frame.file.value_or(""));
}

OwnCalls own_calls_of(const CpuProfile& baseline, const CpuProfile& candidate) {
  OwnCalls calls{.profiles = {&baseline, &candidate}};
  std::set<std::string> opaque;
  for (const Arm arm : kArms) {
    check_profile(*calls.profiles[arm]);
    add_functions_without_lines(*calls.profiles[arm], opaque);
  }
  std::map<std::string, FunctionId> ids;
  for (const Arm arm : kArms) {
    const CpuProfile& profile = *calls.profiles[arm];
    std::vector<ReadFrame> frames;
    for (const ProfileFrame& frame : profile.frames) {
      const auto [entry, is_new] = ids.try_emplace(common_name(profile, frame), calls.names.size());
      const std::string& name = entry->first;
      if (is_new) calls.names.push_back(name);
      frames.push_back({&frame, entry->second, opaque.contains(name), is_own_code(profile, frame),
                        !is_in_system_module(profile, frame) && !has_library_name(name)});
    }
    for (const StackTotal& total : stack_totals(profile)) {
      OwnStack& stack = calls.stacks[arm].emplace_back(reduce_stack(profile.stacks[total.stack], frames));
      stack.index = total.stack;
      stack.hits = static_cast<double>(total.hits);
      stack.weight = static_cast<double>(total.weight);
    }
  }
  return calls;
}

}  // namespace assay
