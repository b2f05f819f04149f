#include "evidence/sections/cpu/unread_debug_info.hpp"

#include <algorithm>
#include <map>

#include "evidence/base/text.hpp"

namespace assay {

std::optional<Limitation> unread_debug_info(const CallStacks& profile, std::span<const std::int64_t> amounts,
                                            const LimitationThresholds& notable) {
  std::map<std::pair<int, DebugGap>, double> by_cause;
  double affected = 0;
  double total = 0;
  for (std::size_t stack = 0; stack < amounts.size(); ++stack) {
    const auto amount = static_cast<double>(amounts[stack]);
    total += amount;
    const std::vector<int>& frames = profile.stacks[stack].frames;
    for (const int index : frames) {
      const ProfileFrame& frame = profile.frames[index];
      if (!frame.debug_gap || !frame.module) continue;
      // Every stack begins in the C library.
      if (index != frames.front() && contains(profile.modules[*frame.module].path, "/libc.so")) continue;
      by_cause[{*frame.module, *frame.debug_gap}] += amount;
      affected += amount;
      break;
    }
  }
  if (affected <= notable.notable_share * total || by_cause.empty()) return std::nullopt;
  const auto [module, gap] =
      std::ranges::max_element(by_cause, {}, [](const auto& row) { return row.second; })->first;
  return Limitation(
      "unread_debug_info",
      {{"percent", 100 * affected / total}, {"module", profile.modules[module].path}, {"cause", gap}});
}

}  // namespace assay
