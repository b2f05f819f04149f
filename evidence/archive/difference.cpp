#include "evidence/archive/difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::size_t kShownCharacters = 72;

std::string shown(const json::Value* value) {
  if (value == nullptr) return "absent";
  return abbreviate(printable(trim(json::write(*value, json::Layout::compact))), kShownCharacters);
}

// Long sentences are shown from a little before the place where they part.
Difference text_difference(const std::string& field, const std::string& stored,
                           const std::string& recomputed) {
  constexpr std::size_t kContext = 30;
  const std::size_t common =
      std::mismatch(stored.begin(), stored.end(), recomputed.begin(), recomputed.end()).first -
      stored.begin();
  const std::size_t space = common > kContext ? stored.rfind(' ', common - kContext) : std::string::npos;
  const auto excerpt = [&](const std::string& text) {
    const std::string rest = space == std::string::npos ? text : "…" + text.substr(space + 1);
    return '"' + abbreviate(printable(rest), kShownCharacters) + '"';
  };
  return {field, excerpt(stored), excerpt(recomputed)};
}

bool same_scalar(const json::Value& stored, const json::Value& recomputed) {
  if (stored.is_bool() && recomputed.is_bool()) return stored.as_bool() == recomputed.as_bool();
  if (stored.is_integer() && recomputed.is_integer()) return stored.as_integer() == recomputed.as_integer();
  if (!stored.is_number() || !recomputed.is_number()) return stored.is_null() && recomputed.is_null();
  const double tolerance = recomputed.is_integer() ? 0 : kFigureTolerance * std::abs(recomputed.as_number());
  return std::abs(stored.as_number() - recomputed.as_number()) <= tolerance;
}

class Differ {
 public:
  // Either value may be null, for a field that one side lacks.
  void compare(const std::string& field, const json::Value* stored, const json::Value* recomputed) {
    const bool both = stored != nullptr && recomputed != nullptr;
    if (both && stored->is_object() && recomputed->is_object()) {
      compare_objects(field, stored->as_object(), recomputed->as_object());
    } else if (both && stored->is_array() && recomputed->is_array()) {
      compare_arrays(field, stored->as_array(), recomputed->as_array());
    } else if (both && stored->is_string() && recomputed->is_string()) {
      compare_texts(field, stored->as_string(), recomputed->as_string());
    } else if (!both || !same_scalar(*stored, *recomputed)) {
      found_.push_back({field, shown(stored), shown(recomputed)});
    }
  }

  std::vector<Difference> take() { return std::move(found_); }

 private:
  void compare_objects(const std::string& field, const json::Object& stored, const json::Object& recomputed) {
    std::map<std::string_view, const json::Value*> unmatched;
    for (const auto& [key, value] : stored) unmatched.emplace(key, &value);
    const std::string prefix = field.empty() ? "" : field + ".";
    for (const auto& [key, value] : recomputed) {
      const auto match = unmatched.extract(key);
      compare(prefix + key, match ? match.mapped() : nullptr, &value);
    }
    for (const auto& [key, value] : unmatched) compare(prefix + std::string(key), value, nullptr);
  }

  void compare_arrays(const std::string& field, const json::Array& stored, const json::Array& recomputed) {
    for (std::size_t i = 0; i < std::max(stored.size(), recomputed.size()); ++i) {
      compare(fmt::format("{}[{}]", field, i), i < stored.size() ? &stored[i] : nullptr,
              i < recomputed.size() ? &recomputed[i] : nullptr);
    }
  }

  void compare_texts(const std::string& field, const std::string& stored, const std::string& recomputed) {
    if (stored == recomputed || stored == valid_utf8(recomputed)) return;
    found_.push_back(text_difference(field, stored, recomputed));
  }

  std::vector<Difference> found_;
};

}  // namespace

std::string Difference::message() const {
  return fmt::format("{} is {}; recomputed, it is {}", abbreviate(printable(field), 200), stored, recomputed);
}

std::vector<Difference> differences_between(const json::Value& stored, const json::Value& recomputed) {
  Differ differ;
  differ.compare("", &stored, &recomputed);
  return differ.take();
}

}  // namespace assay
