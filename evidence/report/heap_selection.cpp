#include "evidence/report/heap_selection.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

template <class Enum>
Enum heap_choice(std::string_view option, const std::string& text) {
  if (const auto value = enum_named<Enum>(text)) return *value;
  constexpr auto kNames = names_of(Enum{});
  throw Error("{} cannot be '{}'.{} The choices are {}.", option, printable(text),
              did_you_mean(text, {kNames.begin(), kNames.end()}), all_names<Enum>());
}

}  // namespace

HeapSelection parse_heap_selection(const std::optional<std::string>& view,
                                   const std::optional<std::string>& quantity,
                                   const std::optional<std::string>& region,
                                   const std::optional<std::string>& top) {
  HeapSelection selection{.region = region};
  if (view == "all") {
    selection.views.assign(kHeapViewKinds.begin(), kHeapViewKinds.end());
  } else if (view) {
    selection.views = {heap_choice<HeapViewKind>("--view", *view)};
  }
  if (quantity) selection.quantity = heap_choice<HeapQuantity>("--quantity", *quantity);
  if (selection.views.size() == 1 && quantity && !has_quantity(selection.views.front(), *selection.quantity))
    throw Error("the dealloc view has no requested bytes: a free does not say them. Use count or actual.");
  if (top) {
    selection.most_stacks = parse_integer(*top);
    if (selection.most_stacks < 1) throw Error("--top takes a number from 1 up, not '{}'", printable(*top));
  }
  return selection;
}

}  // namespace assay
