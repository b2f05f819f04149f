#include <algorithm>
#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "evidence/base/error.hpp"
#include "evidence/base/json/value.hpp"
#include "evidence/base/text.hpp"

namespace assay::json {
namespace {

// A value takes twenty times the memory of its shortest spelling.
constexpr std::size_t kMaxValues = 50'000'000;
constexpr std::size_t kMaxLenientValues = 10'000'000;

// Counts before anything is built, so that refusing takes no memory and little time. Each value but the root
// is followed by a comma, or by the bracket that closes a container which is not empty.
void refuse_more_values_than(std::size_t limit, std::string_view text) {
  if (text.size() <= limit) return;
  std::size_t values = 1;
  bool in_string = false;
  bool is_escaped = false;
  char previous = '\0';  // white space apart
  for (const char c : text) {
    if (c == '"' && !is_escaped) in_string = !in_string;
    is_escaped = in_string && c == '\\' && !is_escaped;
    if (in_string || static_cast<unsigned char>(c) <= ' ') continue;
    const bool ends_value = c == ',' || (c == ']' && previous != '[') || (c == '}' && previous != '{');
    if (ends_value && ++values > limit) throw Error("JSON holds more values than the limit of {}", limit);
    previous = c;
  }
}

// Receives the parser's events.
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
  bool string(const std::string& value) { return add(value); }
  bool binary(nlohmann::json::binary_t& /*bytes*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(true); }
  bool start_array(std::size_t /*size*/) { return open(false); }
  bool key(const std::string& name) {
    levels_[depth_].members.emplace_back(name, Value{});
    return true;
  }
  bool end_object() {
    Object& members = levels_[depth_--].members;
    if (!keys_may_repeat_) refuse_repeated_keys(members);
    Object object(std::make_move_iterator(members.begin()), std::make_move_iterator(members.end()));
    members.clear();
    return add(std::move(object));
  }
  bool end_array() { return add(std::exchange(levels_[depth_--].items, {})); }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const std::exception& error) {
    const std::string_view message = error.what();
    throw Error("{}", abbreviate(printable(message.substr(message.find("] ") + 2)), 300));
  }

  Value take() { return std::move(levels_[0].items.at(0)); }

 private:
  // A container that is not yet closed. `members` keeps its capacity, so that each object is allocated once.
  struct Level {
    bool is_object = false;
    Object members;
    Array items;
  };

  bool open(bool is_object) {
    if (depth_ == kMaxDepth) throw Error("JSON is nested deeper than the limit of {}", kMaxDepth);
    levels_[++depth_].is_object = is_object;
    return true;
  }

  bool add(Value&& value) {
    Level& level = levels_[depth_];
    if (level.is_object) {
      level.members.back().second = std::move(value);
    } else {
      level.items.push_back(std::move(value));
    }
    return true;
  }

  void refuse_repeated_keys(const Object& members) {
    keys_.clear();
    for (const auto& member : members) keys_.emplace_back(member.first);
    std::sort(keys_.begin(), keys_.end(), [](std::string_view a, std::string_view b) {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    });
    const auto repeated = std::adjacent_find(keys_.begin(), keys_.end());
    if (repeated != keys_.end()) throw Error("the key \"{}\" is repeated", printable(*repeated));
  }

  bool keys_may_repeat_;
  int depth_ = 0;
  std::array<Level, kMaxDepth + 1> levels_;  // the first receives the root
  std::vector<std::string_view> keys_;
};

std::size_t non_finite_length(std::string_view text) {
  for (const std::string_view word : {"-Infinity", "Infinity", "-NaN", "NaN", "-nan", "nan", "-inf", "inf"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

std::string made_strict(std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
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

}  // namespace

Value parse(std::string_view text) {
  refuse_more_values_than(kMaxValues, text);
  return build(text, false);
}

Value parse_lenient(std::string_view text) {
  refuse_more_values_than(kMaxLenientValues, text);
  const std::string strict = made_strict(valid_utf8(text));
  return build(strict, true);
}

}  // namespace assay::json
