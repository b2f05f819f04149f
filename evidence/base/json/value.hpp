#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace assay::json {

class Value;
using Array = std::vector<Value>;
using Object = std::vector<std::pair<std::string, Value>>;  // in the order written

// A JSON value that is light to include. Each `as_` accessor throws Error if the value is of another type.
class Value {
 public:
  Value();
  Value(bool value);
  Value(int value);
  Value(std::int64_t value);
  Value(double value);
  Value(const char* value);
  Value(std::string value);
  Value(Array value);
  Value(Object value);
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  bool is_null() const { return std::holds_alternative<std::monostate>(data_); }
  bool is_bool() const { return std::holds_alternative<bool>(data_); }
  bool is_integer() const { return std::holds_alternative<std::int64_t>(data_); }
  bool is_number() const { return is_integer() || std::holds_alternative<double>(data_); }
  bool is_string() const { return std::holds_alternative<std::string>(data_); }
  bool is_array() const { return std::holds_alternative<Array>(data_); }
  bool is_object() const { return std::holds_alternative<Object>(data_); }

  bool as_bool() const;
  std::int64_t as_integer() const;  // also takes 3.0, as a reformatter may write it
  double as_number() const;
  const std::string& as_string() const;
  const Array& as_array() const;
  const Object& as_object() const;
  Array& as_array();
  Object& as_object();

  // The member, or null if there is none or this is no object.
  const Value* find(std::string_view key) const;
  // Throws Error if there is no such member.
  const Value& at(std::string_view key) const;

 private:
  template <class T>
  const T& get(std::string_view expected) const;

  std::variant<std::monostate, bool, std::int64_t, double, std::string, Array, Object> data_;
};

inline constexpr int kMaxDepth = 64;

// Strict JSON, after an optional BOM. Throws Error with the position on bad syntax, and on a repeated key,
// nesting beyond kMaxDepth or more than 50 million values.
Value parse(std::string_view text);

// The same for other tools' output, which may hold bare NaN and Infinity (read as null), repeated keys
// (all kept), and raw control bytes or invalid UTF-8 in strings. Its limit is 10 million values.
Value parse_lenient(std::string_view text);

enum class Layout { indented, compact };

// Strict JSON in UTF-8. Doubles read back exactly; one that is not finite is an Error.
std::string write(const Value& value, Layout layout = Layout::indented);

}  // namespace assay::json
