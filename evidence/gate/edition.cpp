#include "evidence/gate/edition.hpp"

#include "evidence/base/json/codec.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/versions.hpp"

namespace assay {
namespace {

// FROZEN. To change a default in edition.hpp, first give its old value to the released editions here.
constexpr Edition release_0_1() {
  Edition edition;
  edition.number = 1;
  edition.former = {.approximate_student_t = true,
                    .limitations_without_figures = true,
                    .runs_may_lack_suite = true,
                    .suite_without_methods = true,
                    .restarted_loops_are_trusted = true,
                    .slow_processes_are_discounted = true,
                    .solo_ratio_is_unchecked = true,
                    .unmeasured_threads_are_idle = true,
                    .budgets_of_typical_process = true,
                    .instructions_are_exact_or_noisy = true,
                    .waiting_explains_cpu_time = true,
                    .lacks_relay = true,
                    .gains_ignore_suite_size = true,
                    .centres_keep_rounding = true,
                    .replays_judge_overhead = true,
                    .flags_of_hooks_are_compared = true,
                    .solo_pairs_ignore_direction = true,
                    .changes_go_by_name = true};
  return edition;
}

constexpr std::array kEditions{release_0_1(), kNewestEdition};

}  // namespace

Methods Edition::methods() const {
  return {"splitmix64-blocks/1", fmt::format("paired/{}", number), fmt::format("rules/{}", number),
          fmt::format("plain/{}", number)};
}

std::span<const Edition> all_editions() { return kEditions; }

const Edition& edition_named(const Methods& methods) {
  for (const Edition& edition : kEditions) {
    if (edition.methods() == methods) return edition;
  }
  const json::Value named = json::encode(methods);
  refuse_later_edition(json::Object{{"methods", named}});
  std::vector<std::string> parts;
  for (const auto& [part, name] : named.as_object())
    parts.push_back(fmt::format("methods.{} is {}", part, abbreviate(printable(name.as_string()), 40)));
  throw Error("no Assay has had these rules together: {}", join(parts, ", "));
}

void refuse_later_edition(const json::Value& document) {
  const json::Value* named = document.find("methods");
  if (named == nullptr) return;
  const json::Value newest = json::encode(kNewestEdition.methods());
  for (const auto& [part, known] : newest.as_object()) {
    const json::Value* found = named->find(part);
    if (found != nullptr && found->is_string()) refuse_later_version(found->as_string(), known.as_string());
  }
}

}  // namespace assay
