#pragma once

// Described structs (fields.hpp) to and from JSON. Instantiating these for a large struct is slow to compile:
// do it in one source file, behind a plain function.

#include <charconv>
#include <limits>
#include <type_traits>

#include "evidence/json/fields.hpp"
#include "evidence/json/value.hpp"
#include "evidence/support/error.hpp"
#include "evidence/support/text.hpp"

namespace assay::json {

// A document that does not follow its schema. `path` is as in ".comparison.pairs[3].first".
class FieldError : public Error {
 public:
  FieldError(std::string field_path, std::string field_problem)
      : Error("{}: {}", printable(field_path.substr(field_path.starts_with('.') ? 1 : 0)), field_problem),
        path(std::move(field_path)),
        problem(std::move(field_problem)) {}

  std::string path;
  std::string problem;
};

template <class T>
Value encode(const T& value);
template <class T>
void decode_into(const Value& json, T& value);

namespace detail {

struct FieldWriter {
  Object members;

  template <class T>
  void operator()(const char* name, const T& value, const char* /*meaning*/) {
    if constexpr (is_optional<T>) {
      if (value) members.emplace_back(name, encode(*value));
    } else {
      members.emplace_back(name, encode(value));
    }
  }
};

// Call from a handler: throws the exception in flight again, with `step` in front of its path.
[[noreturn]] inline void rethrow_within(const std::string& step) {
  try {
    throw;
  } catch (const FieldError& error) {
    throw FieldError(step + error.path, error.problem);
  } catch (const Error& error) {
    throw FieldError(step, error.what());
  }
}

struct FieldReader {
  const Value& object;
  std::vector<bool> used = std::vector<bool>(object.as_object().size());

  const Value* take(std::string_view name, bool required) {
    for (std::size_t i = 0; i < used.size(); ++i) {
      if (object.as_object()[i].first != name) continue;
      used[i] = true;
      return &object.as_object()[i].second;
    }
    if (required) throw Error("is missing");
    return nullptr;
  }

  template <class T>
  void operator()(const char* name, T& value, const char* /*meaning*/) {
    try {
      const Value* member = take(name, !is_optional<T>);
      if constexpr (is_optional<T>) {
        value.reset();
        if (member != nullptr) decode_into(*member, *(value = typename T::value_type{}));
      } else {
        decode_into(*member, value);
      }
    } catch (const Error&) {
      rethrow_within(std::string(".") + name);
    }
  }

  void refuse_unknown() const {
    for (std::size_t i = 0; i < used.size(); ++i) {
      if (!used[i]) throw FieldError("." + object.as_object()[i].first, "is not in the schema");
    }
  }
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
  if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double> || std::is_same_v<T, std::string>) {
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
    Object members;
    for (const auto& [key, item] : value) members.emplace_back(key, encode(item));
    return members;
  } else {
    detail::FieldWriter writer;
    const_cast<T&>(value).describe(writer);  // the writer only reads
    return std::move(writer.members);
  }
}

template <class T>
void decode_into(const Value& json, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    detail::decode_scalar(json, value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = json.as_string();
  } else if constexpr (is_vector<T>) {
    value.clear();
    for (const auto& item : json.as_array()) {
      try {
        decode_into(item, value.emplace_back());
      } catch (const Error&) {
        detail::rethrow_within("[" + std::to_string(value.size() - 1) + "]");
      }
    }
  } else if constexpr (is_map<T>) {
    value.clear();
    for (const auto& [key, item] : json.as_object()) {
      try {
        decode_into(item, value[key]);
      } catch (const Error&) {
        detail::rethrow_within("." + key);
      }
    }
  } else {
    detail::FieldReader reader{json};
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
