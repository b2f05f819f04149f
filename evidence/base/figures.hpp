#pragma once

#include <initializer_list>

#include "evidence/base/json/fields.hpp"
#include "evidence/base/json/value.hpp"

namespace assay {

// The numbers and names that a sentence is about, without any wording or rounding.
class Figures {
 public:
  // A number, flag, text, enumerator, nested Figures, or an optional or vector of these.
  struct Named {
    template <class T>
    Named(const char* its_name, const T& its_value) : name(its_name), value(value_of(its_value)) {}

    const char* name;
    json::Value value;
  };

  Figures() = default;
  Figures(std::initializer_list<Named> figures) {
    for (const Named& figure : figures) add(figure);
  }
  explicit Figures(json::Object members) : object_(std::move(members)) {}

  // An empty optional or vector is left out.
  Figures& add(const Named& figure) {
    if (!figure.value.is_null()) object_.as_object().emplace_back(figure.name, figure.value);
    return *this;
  }

  const json::Value& json() const { return object_; }

 private:
  template <class T>
  static json::Value value_of(const T& value) {
    if constexpr (json::is_optional<T>) {
      return value ? value_of(*value) : json::Value();
    } else if constexpr (json::is_vector<T>) {
      json::Array items;
      for (const auto& item : value) items.push_back(value_of(item));
      return items.empty() ? json::Value() : json::Value(std::move(items));
    } else if constexpr (std::is_same_v<T, Figures>) {
      return value.json();
    } else if constexpr (std::is_enum_v<T>) {
      return std::string(name_of(value));
    } else if constexpr (std::is_same_v<T, bool> || std::is_floating_point_v<T>) {
      return value;
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<std::int64_t>(value);
    } else {
      return std::string(value);
    }
  }

  json::Value object_ = json::Object{};
};

}  // namespace assay
