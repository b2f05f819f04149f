#pragma once

// Described structs (fields.hpp) to and from JSON. Instantiating these for a large struct is slow to compile:
// do it in one source file, behind a plain function.

#include <charconv>
#include <limits>
#include <type_traits>

#include "evidence/base/error.hpp"
#include "evidence/base/json/fields.hpp"
#include "evidence/base/json/value.hpp"
#include "evidence/base/text.hpp"

namespace assay::json {

// A document that does not follow its schema. `path` is as in ".comparison.pairs[3].first".
class FieldError : public Error {
 public:
  FieldError(std::string field_path, std::string field_problem);

  std::string path;
  std::string problem;
};

template <class T>
Value encode(const T& value);
template <class T>
void decode_into(const Value& json, T& value);

namespace detail {

// What follows is instantiated for hundreds of types, so whatever does not depend on the type is in
// codec.cpp.

// Something to decode into, with its type erased.
struct Slot {
  void* target;
  void (*decode)(const Value& json, void* target);
};

template <class T>
void decode_erased(const Value& json, void* target) {
  if constexpr (is_optional<T>) {
    decode_into(json, *(*static_cast<T*>(target) = typename T::value_type{}));
  } else {
    decode_into(json, *static_cast<T*>(target));
  }
}

template <class T>
Slot slot_of(T& value) {
  return {&value, &decode_erased<T>};
}

// Each puts its step in front of the path of a FieldError.
void decode_item(const Value& json, std::size_t index, Slot slot);
void decode_member(const Value& json, std::string_view name, Slot slot);

class FieldWriter {
 public:
  FieldWriter();
  ~FieldWriter();

  template <class T>
  void operator()(const char* name, const T& value, const char* /*meaning*/) {
    if constexpr (is_optional<T>) {
      if (value) add(name, encode(*value));
    } else {
      add(name, encode(value));
    }
  }

  void add(std::string_view name, Value&& value);
  Value finish();

 private:
  Object members_;
};

class FieldReader {
 public:
  explicit FieldReader(const Value& object);
  ~FieldReader();

  template <class T>
  void operator()(const char* name, T& value, const char* /*meaning*/) {
    if constexpr (is_optional<T>) value.reset();
    read(name, !is_optional<T>, slot_of(value));
  }

  void refuse_unknown() const;

 private:
  void read(const char* name, bool required, Slot slot);

  const Object& members_;
  std::vector<bool> used_;
};

template <class T>
void decode_scalar(const Value& json, T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    value = json.as_bool();
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    const std::string& digits = json.as_string();
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (result.ec != std::errc{} || *result.ptr != '\0') throw Error("expected a string of digits");
  } else if constexpr (std::is_integral_v<T>) {
    if (!std::in_range<T>(json.as_integer())) throw Error("is out of range");
    value = static_cast<T>(json.as_integer());
  } else if constexpr (std::is_enum_v<T>) {
    const auto named = enum_named<T>(json.as_string());
    if (!named) throw Error("expected one of {}", all_names<T>());
    value = *named;
  } else {
    value = json.as_number();
  }
}

}  // namespace detail

template <class T>
Value encode(const T& value) {
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double> || std::is_same_v<T, std::string> ||
                std::is_same_v<T, Value>) {
    return value;
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return std::to_string(value);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int64_t>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return std::string(name_of(value));
  } else if constexpr (is_vector<T>) {
    Array items;
    items.reserve(value.size());
    for (const auto& item : value) items.push_back(encode(item));
    return items;
  } else if constexpr (is_map<T>) {
    detail::FieldWriter writer;
    for (const auto& [key, item] : value) writer.add(key, encode(item));
    return writer.finish();
  } else {
    detail::FieldWriter writer;
    const_cast<T&>(value).describe(writer);  // the writer only reads
    return writer.finish();
  }
}

template <class T>
void decode_into(const Value& json, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    detail::decode_scalar(json, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = json.as_string();
  } else if constexpr (std::is_same_v<T, Value>) {
    value = json.as_object();
  } else if constexpr (is_vector<T>) {
    value.clear();
    std::size_t index = 0;
    for (const auto& item : json.as_array())
      detail::decode_item(item, index++, detail::slot_of(value.emplace_back()));
  } else if constexpr (is_map<T>) {
    value.clear();
    for (const auto& [key, item] : json.as_object())
      detail::decode_member(item, key, detail::slot_of(value[key]));
  } else {
    detail::FieldReader reader(json);
    value.describe(reader);
    reader.refuse_unknown();
  }
}

// Strict: throws FieldError for a missing, unknown or mistyped field.
template <class T>
T decode(const Value& json) {
  T value{};
  decode_into(json, value);
  return value;
}

}  // namespace assay::json
