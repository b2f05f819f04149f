#include "evidence/sections/heap/heap_view.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "evidence/sections/change/charging.hpp"

namespace assay {
namespace {

using FrameList = std::vector<int>;

bool is_allocation_operator(const ProfileFrame& frame) {
  return frame.function.starts_with("operator new") || frame.function.starts_with("operator delete");
}

// Gathers a view's stacks, over a table of the frames that differ in print.
class HeapViewBuilder {
 public:
  HeapViewBuilder(const HeapProfile& profile, HeapDetail detail, HeapView& view)
      : profile_(profile), detail_(detail), view_(view) {}

  void add(const HeapAmount& amount, std::optional<int> allocating, std::optional<int> freeing) {
    const bool needs_free = view_.kind == HeapViewKind::dealloc || view_.kind == HeapViewKind::churn;
    const bool needs_allocation = view_.kind != HeapViewKind::dealloc;
    FrameList frames;
    if ((needs_free && !freeing) || (needs_allocation && !allocating)) {
      frames = {state_frame(kUnrecordedFreeFrame)};
    } else if (needs_free && needs_allocation) {
      frames = common_frames(callers_in(*allocating), callers_in(*freeing));
    } else {
      for (const int frame : callers_in(needs_free ? *freeing : *allocating))
        frames.push_back(shown_frame(frame, detail_));
    }
    amounts_[std::move(frames)] += amount;
    view_.total += amount;
  }

  void finish() {
    std::vector<const std::pair<const FrameList, HeapAmount>*> rows;
    rows.reserve(amounts_.size());
    for (const auto& row : amounts_) rows.push_back(&row);
    const auto rank = [this](const HeapAmount& amount) {
      return std::tuple(quantity_of(amount, sort_quantity(view_.kind)), amount.actual_bytes, amount.count);
    };
    std::stable_sort(rows.begin(), rows.end(),
                     [&](const auto* a, const auto* b) { return rank(a->second) > rank(b->second); });
    for (const auto* row : rows) {
      view_.stacks.push_back({row->first});
      view_.amounts.push_back(row->second);
    }
  }

 private:
  // Without the operators at its inner end, and what was inlined into them.
  std::span<const int> callers_in(int stack) const {
    const std::span<const int> frames = profile_.stacks[stack].frames;
    std::size_t first_caller = 0;
    for (std::size_t i = 0; i + 1 < frames.size(); ++i) {
      const ProfileFrame& frame = profile_.frames[frames[i]];
      if (is_allocation_operator(frame)) {
        first_caller = i + 1;
      } else if (!frame.inlined) {
        break;
      }
    }
    return frames.subspan(first_caller);
  }

  // From the outside in, while the functions agree. A function that the two pass at different lines has none.
  FrameList common_frames(std::span<const int> first, std::span<const int> second) {
    FrameList frames;
    for (auto a = first.rbegin(), b = second.rbegin(); a != first.rend() && b != second.rend(); ++a, ++b) {
      const int function = shown_frame(*a, HeapDetail::functions);
      if (function != shown_frame(*b, HeapDetail::functions)) break;
      const int line = shown_frame(*a, detail_);
      frames.push_back(line == shown_frame(*b, detail_) ? line : function);
    }
    if (frames.empty()) return {state_frame(kNoCommonFunctionFrame)};
    std::reverse(frames.begin(), frames.end());
    return frames;
  }

  int shown_frame(int index, HeapDetail detail) {
    std::vector<int>& known = shown_frames_[static_cast<std::size_t>(detail)];
    known.resize(profile_.frames.size(), -1);
    if (known[index] < 0) {
      ProfileFrame frame = profile_.frames[index];
      if (detail == HeapDetail::functions) frame.line.reset();
      known[index] = index_of(std::move(frame));
    }
    return known[index];
  }

  int state_frame(std::string_view state) { return index_of({.function = std::string(state)}); }

  // A file is printed only with a line.
  int index_of(ProfileFrame frame) {
    const auto [entry, is_new] = frame_indexes_.try_emplace(
        {frame.function, frame.line ? frame.file : std::nullopt, frame.line}, view_.frames.size());
    if (is_new) view_.frames.push_back(std::move(frame));
    return entry->second;
  }

  const HeapProfile& profile_;
  HeapDetail detail_;
  HeapView& view_;
  std::array<std::vector<int>, 2> shown_frames_;  // by detail, then by the profile's frame
  std::map<std::tuple<std::string, std::optional<std::string>, std::optional<int>>, int> frame_indexes_;
  std::map<FrameList, HeapAmount> amounts_;
};

// Whether all stacks reach this far in from the outside, and `alike` there.
bool all_agree_at(const HeapView& view, std::size_t depth, auto alike) {
  const FrameList& first = view.stacks.front().frames;
  return depth < first.size() && std::all_of(view.stacks.begin(), view.stacks.end(), [&](const auto& stack) {
           return depth < stack.frames.size() && alike(stack.frames.rbegin()[depth], first.rbegin()[depth]);
         });
}

}  // namespace

HeapView make_heap_view(const HeapProfile& profile, const HeapScope& scope, HeapViewKind kind,
                        HeapDetail detail) {
  HeapView view;
  view.modules = profile.modules;
  view.kind = kind;
  view.per = heap_per(profile, scope, kind);
  view.divisor = heap_divisor(profile, scope, kind);
  HeapViewBuilder builder(profile, detail, view);
  for_each_heap_amount(scope, kind, [&](const auto&... entry) { builder.add(entry...); });
  builder.finish();
  return view;
}

std::size_t context_depth(const HeapView& view) {
  if (view.stacks.empty()) return 0;
  std::size_t shared = 0;
  while (all_agree_at(view, shared, std::equal_to<>())) ++shared;
  const bool part_within_a_function = all_agree_at(
      view, shared, [&](int a, int b) { return view.frames[a].function == view.frames[b].function; });
  return part_within_a_function || shared == 0 ? shared : shared - 1;
}

const ProfileFrame& responsible_frame(const CallStacks& profile, const ProfileStack& stack) {
  for (const int index : stack.frames) {
    const ProfileFrame& frame = profile.frames[index];
    if (frame.function != "_start" && is_own_code(profile, frame)) return frame;
  }
  return profile.frames[stack.frames.front()];
}

}  // namespace assay
