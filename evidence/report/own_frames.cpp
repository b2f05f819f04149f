#include "evidence/report/own_frames.hpp"

#include <algorithm>
#include <array>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// What harness/guest defines. The rest of the namespace is left alone, so that Assay can profile itself.
constexpr std::array<std::string_view, 15> kGuestNames{
    "assay::client::",      "assay::detail::",     "assay::library::",     "assay::probe::",
    "assay::protocol::",    "assay::timeline::",   "assay::Workload::",    "assay::HeapRegion::",
    "assay::ProgressPoint", "assay::LatencyPoint", "assay::LatencySpan::", "assay::Wait",
    "assay::run_workloads", "assay::add_workload", "__wrap__ZN9benchmark"};

// As the std::function that holds a callable's body.
bool is_wrapper_of_guest(std::string_view function) {
  return function.starts_with("std::") && contains(function, "assay::Workload");
}

}  // namespace

bool is_assay_frame(std::string_view function, std::string_view module) {
  return module.substr(module.rfind('/') + 1).starts_with("libassay_") || is_wrapper_of_guest(function) ||
         std::ranges::any_of(kGuestNames, [&](std::string_view name) { return function.starts_with(name); });
}

void hide_assay_frames(CallStacks& profile) {
  std::vector<bool> is_hidden;
  is_hidden.reserve(profile.frames.size());
  for (const ProfileFrame& frame : profile.frames)
    is_hidden.push_back(
        is_assay_frame(frame.function, frame.module ? profile.modules[*frame.module].path : ""));
  const int stand_in = static_cast<int>(profile.frames.size());
  profile.frames.push_back({.function = std::string(kAssayFrame)});
  for (ProfileStack& stack : profile.stacks) {
    const bool ends_in_assay = is_hidden[stack.frames.front()];
    std::erase_if(stack.frames, [&](int frame) { return is_hidden[frame]; });
    if (ends_in_assay) stack.frames.insert(stack.frames.begin(), stand_in);
  }
}

void hide_assay_frames(HeapSummary& heap) {
  for (auto* growth : {&heap.grew, &heap.over_budget}) {
    if (!*growth) continue;
    for (GrownStack& grown : (*growth)->stacks)
      std::erase_if(grown.stack, [](const std::string& function) { return is_assay_frame(function, ""); });
  }
}

std::vector<AttributionRow> shown_hotspots(std::vector<AttributionRow> rows, std::size_t count) {
  std::erase_if(
      rows, [](const AttributionRow& row) { return is_assay_frame(row.symbol, row.module.value_or("")); });
  return hottest(std::move(rows), count);
}

}  // namespace assay
