#pragma once

// The JSON Schema (draft-07) of a described struct (fields.hpp).

#include <type_traits>

#include "evidence/base/json/fields.hpp"
#include "evidence/base/json/value.hpp"

namespace assay::json {
namespace detail {

template <class T>
Object schema_of();

struct FieldLister {
  Object properties;
  Array required;

  template <class T>
  void operator()(const char* name, const T& /*value*/, const char* meaning) {
    Object schema = schema_of<T>();
    schema.emplace(schema.begin(), "description", meaning);
    properties.emplace_back(name, std::move(schema));
    if (!is_optional<T>) required.emplace_back(name);
  }
};

template <class T>
Object schema_of() {
  if constexpr (is_optional<T>) {
    return schema_of<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return {{"type", "boolean"}};
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return {{"type", "string"}, {"pattern", "^[0-9]+$"}};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {{"type", std::is_integral_v<T> ? "integer" : "number"}};
  } else if constexpr (std::is_same_v<T, std::string>) {
    return {{"type", "string"}};
  } else if constexpr (std::is_same_v<T, Value>) {
    return {{"type", "object"}};
  } else if constexpr (std::is_enum_v<T>) {
    Array names;
    for (const auto name : names_of(T{})) names.emplace_back(std::string(name));
    return {{"enum", std::move(names)}};
  } else if constexpr (is_vector<T>) {
    return {{"type", "array"}, {"items", schema_of<typename T::value_type>()}};
  } else if constexpr (is_map<T>) {
    return {{"type", "object"}, {"additionalProperties", schema_of<typename T::mapped_type>()}};
  } else {
    FieldLister lister;
    T{}.describe(lister);
    return {{"type", "object"},
            {"additionalProperties", false},
            {"required", std::move(lister.required)},
            {"properties", std::move(lister.properties)}};
  }
}

}  // namespace detail

template <class T>
Value schema(std::string title) {
  Object document = detail::schema_of<T>();
  document.insert(document.begin(),
                  {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", std::move(title)}});
  return document;
}

}  // namespace assay::json
