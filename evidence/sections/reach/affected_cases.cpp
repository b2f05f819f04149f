#include "evidence/sections/reach/affected_cases.hpp"

#include <algorithm>
#include <set>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

void check_indices(const std::vector<int>& indices, std::size_t size, const char* list) {
  for (const int index : indices) {
    if (index < 0 || static_cast<std::size_t>(index) >= size)
      throw Error("the facts of reach refer to entry {} of `{}`, which has {}", index, list, size);
  }
}

void check_references(const ReachFacts& facts) {
  for (const auto& function : facts.changed) check_indices({function.image}, facts.images.size(), "images");
  for (const auto& edit : facts.edited) check_indices(edit.compiled_into, facts.changed.size(), "changed");
  for (const auto& reach : facts.cases) {
    check_indices(reach.images, facts.images.size(), "images");
    check_indices(reach.reached, facts.changed.size(), "changed");
  }
}

std::optional<Doubt> first_doubt(const CaseReach& reach, const ReachFacts& facts,
                                 const std::set<int>& changed_images) {
  if (!reach.doubts.empty()) return reach.doubts.front();
  for (const int index : reach.images) {
    const ComparedImage& image = facts.images[static_cast<std::size_t>(index)];
    if (!image.doubts.empty()) return image.doubts.front();
    if (!image.baseline_sha256) return Doubt{DoubtKind::libraries, image.path};
    if (reach.basis == ReachBasis::same_code && changed_images.contains(index))
      return Doubt{DoubtKind::trace_failed};
  }
  const bool is_known =
      reach.basis == ReachBasis::same_code ? !reach.images.empty() : reach.basis != ReachBasis::unknown;
  return is_known ? std::nullopt : std::optional(Doubt{DoubtKind::trace_failed});
}

// The function's own edit says more than data that it refers to.
const ChangedFunction& most_telling(const std::vector<int>& reached, const ReachFacts& facts) {
  const auto function = [&](int index) -> const ChangedFunction& {
    return facts.changed[static_cast<std::size_t>(index)];
  };
  const auto own =
      std::ranges::find_if(reached, [&](int index) { return function(index).change != CodeChange::data; });
  return function(own == reached.end() ? reached.front() : *own);
}

}  // namespace

AffectedCases find_affected_cases(const ReachFacts& facts) {
  check_references(facts);
  std::set<int> changed_images;
  for (const auto& function : facts.changed) changed_images.insert(function.image);

  AffectedCases result;
  std::set<int> run;
  for (const CaseReach& reach : facts.cases) {
    run.insert(reach.reached.begin(), reach.reached.end());
    if (reach.basis == ReachBasis::unknown) ++result.untraced;
    if (!reach.reached.empty()) {
      result.affected.push_back({.name = reach.name, .function = most_telling(reach.reached, facts).name});
    } else if (auto doubt = first_doubt(reach, facts, changed_images)) {
      result.affected.push_back({.name = reach.name, .doubt = std::move(doubt)});
    } else {
      result.unaffected.push_back({reach.name, reach.basis, reach.functions, reach.files});
    }
  }
  for (const EditedFunction& edit : facts.edited) {
    if (std::ranges::none_of(edit.compiled_into, [&](int index) { return run.contains(index); }))
      result.unrun_edits.push_back({edit.name, edit.file, edit.line});
  }
  return result;
}

}  // namespace assay
