#include "evidence/base/json/value.hpp"

#include <cmath>

#include "evidence/base/error.hpp"

namespace assay::json {

Value::Value() = default;
Value::Value(bool value) : data_(value) {}
Value::Value(int value) : data_(std::int64_t{value}) {}
Value::Value(std::int64_t value) : data_(value) {}
Value::Value(double value) : data_(value) {}
Value::Value(const char* value) : data_(std::string(value)) {}
Value::Value(std::string value) : data_(std::move(value)) {}
Value::Value(Array value) : data_(std::move(value)) {}
Value::Value(Object value) : data_(std::move(value)) {}
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

template <class T>
const T& Value::get(std::string_view expected) const {
  const T* value = std::get_if<T>(&data_);
  if (value == nullptr) throw Error("expected {}", expected);
  return *value;
}

bool Value::as_bool() const { return get<bool>("true or false"); }

std::int64_t Value::as_integer() const {
  const double* real = std::get_if<double>(&data_);
  if (real != nullptr && *real == std::floor(*real) && std::abs(*real) <= 0x1p53) {
    return static_cast<std::int64_t>(*real);
  }
  return get<std::int64_t>("a whole number");
}

double Value::as_number() const {
  return is_integer() ? static_cast<double>(as_integer()) : get<double>("a number");
}

const std::string& Value::as_string() const { return get<std::string>("a string"); }
const Array& Value::as_array() const { return get<Array>("an array"); }
const Object& Value::as_object() const { return get<Object>("an object"); }
Array& Value::as_array() { return const_cast<Array&>(std::as_const(*this).as_array()); }
Object& Value::as_object() { return const_cast<Object&>(std::as_const(*this).as_object()); }

const Value* Value::find(std::string_view key) const {
  if (!is_object()) return nullptr;
  for (const auto& member : as_object()) {
    if (member.first == key) return &member.second;
  }
  return nullptr;
}

const Value& Value::at(std::string_view key) const {
  const Value* member = find(key);
  if (member == nullptr) throw Error("\"{}\" is missing", key);
  return *member;
}

}  // namespace assay::json
