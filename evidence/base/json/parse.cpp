#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "evidence/base/error.hpp"
#include "evidence/base/json/quick_parser.hpp"
#include "evidence/base/text.hpp"

namespace assay::json {
namespace {

void refuse_repeated_keys(const Object& object) {
  std::vector<std::string_view> keys;
  keys.reserve(object.size());
  for (const auto& member : object) keys.emplace_back(member.first);
  std::sort(keys.begin(), keys.end());
  const auto repeated = std::adjacent_find(keys.begin(), keys.end());
  if (repeated != keys.end()) throw Error("the key \"{}\" is repeated", printable(*repeated));
}

// Receives the parser's events. `open_` holds the containers not yet closed, outermost first.
class Builder {
 public:
  explicit Builder(bool keys_may_repeat) : keys_may_repeat_(keys_may_repeat) {}

  bool null() { return add({}); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) {
    const bool fits = value <= std::numeric_limits<std::int64_t>::max();
    return fits ? add(static_cast<std::int64_t>(value)) : add(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Object{}); }
  bool start_array(std::size_t /*size*/) { return open(Array{}); }
  bool key(std::string& name) {
    open_.back().as_object().emplace_back(std::move(name), Value{});
    return true;
  }
  bool end_object() {
    if (!keys_may_repeat_) refuse_repeated_keys(open_.back().as_object());
    return close();
  }
  bool end_array() { return close(); }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    const std::string_view message = error.what();
    throw Error("{}", abbreviate(printable(message.substr(message.find("] ") + 2)), 300));
  }

  Value take() { return std::move(root_); }

 private:
  bool open(Value container) {
    if (open_.size() >= kMaxDepth) throw Error("JSON is nested deeper than the limit of {}", kMaxDepth);
    open_.push_back(std::move(container));
    return true;
  }
  bool close() {
    Value done = std::move(open_.back());
    open_.pop_back();
    return add(std::move(done));
  }
  bool add(Value value) {
    if (++values_ > kMaxValues) throw Error("JSON holds more values than the limit of {}", kMaxValues);
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().is_array()) {
      open_.back().as_array().push_back(std::move(value));
    } else {
      open_.back().as_object().back().second = std::move(value);
    }
    return true;
  }

  bool keys_may_repeat_;
  std::int64_t values_ = 0;
  std::vector<Value> open_;
  Value root_;
};

std::size_t non_finite_length(std::string_view text) {
  for (const std::string_view word : {"-Infinity", "Infinity", "-NaN", "NaN", "-nan", "nan", "-inf", "inf"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

std::string made_strict(std::string_view text) {
  std::string strict;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (in_string && c == '\\') {
      strict += text.substr(at++, 2);
    } else if (in_string && static_cast<unsigned char>(c) < 0x20) {
      strict += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else if (const std::size_t length = in_string ? 0 : non_finite_length(text.substr(at))) {
      strict += "null";
      at += length - 1;
    } else {
      in_string = in_string != (c == '"');
      strict += c;
    }
  }
  return strict;
}

Value build(std::string_view text, bool keys_may_repeat) {
  // The parser takes a NUL for the end of the text, which would hide whatever follows it.
  if (const auto at = text.find('\0'); at != std::string_view::npos) {
    throw Error("byte {} is NUL, so this is not JSON in UTF-8", at + 1);
  }
  Builder builder(keys_may_repeat);
  nlohmann::json::sax_parse(text, &builder);
  return builder.take();
}

std::optional<Value> try_quickly(std::string_view text) {
  try {
    return parse_quickly(text, [](std::string_view scalar) { return build(scalar, false); });
  } catch (const Error&) {
    return std::nullopt;  // its position is one in the scalar
  }
}

}  // namespace

Value parse(std::string_view text) {
  if (auto value = try_quickly(text)) return std::move(*value);
  return build(text, false);
}

Value parse_lenient(std::string_view text) { return build(made_strict(valid_utf8(text)), true); }

}  // namespace assay::json
