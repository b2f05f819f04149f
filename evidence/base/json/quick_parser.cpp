#include "evidence/base/json/quick_parser.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <span>

namespace assay::json {
namespace {

bool has_repeated_key(std::span<const Object::value_type> members) {
  constexpr std::size_t kFewKeys = 24;
  if (members.size() > kFewKeys) {
    std::set<std::string_view> keys;
    return !std::all_of(members.begin(), members.end(),
                        [&](const auto& member) { return keys.insert(member.first).second; });
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (members[i].first == members[j].first) return true;
    }
  }
  return false;
}

// Each `read` function returns false if it is in doubt.
class QuickParser {
 public:
  QuickParser(std::string_view text, Value (*parse_scalar)(std::string_view))
      : at_(text.data()), end_(text.data() + text.size()), parse_scalar_(parse_scalar) {}

  bool read_document(Value& value) { return read_value(value, 0) && peek() == '\0' && at_ == end_; }

 private:
  // The next character after white space; NUL at the end.
  char peek() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\n' || *at_ == '\r' || *at_ == '\t')) ++at_;
    return at_ != end_ ? *at_ : '\0';
  }

  bool take(char expected) {
    if (peek() != expected) return false;
    ++at_;
    return true;
  }

  bool read_value(Value& value, int depth) {
    if (++values_ > kMaxValues) return false;
    if (take('{')) return depth < kMaxDepth && read_object(value, depth + 1);
    if (take('[')) return depth < kMaxDepth && read_array(value, depth + 1);
    if (peek() != '"') return read_word(value);
    std::string text;
    if (!read_string(text)) return false;
    value = std::move(text);
    return true;
  }

  bool read_array(Value& value, int depth) {
    Array items;
    while (!take(']')) {
      if ((!items.empty() && !take(',')) || !read_value(items.emplace_back(), depth)) return false;
    }
    value = std::move(items);
    return true;
  }

  bool read_object(Value& value, int depth) {
    Object& members = open_objects_[depth - 1];
    members.clear();
    while (!take('}')) {
      if (!members.empty() && !take(',')) return false;
      auto& [key, member] = members.emplace_back();
      if (peek() != '"' || !read_string(key) || !take(':') || !read_value(member, depth)) return false;
    }
    if (has_repeated_key(members)) return false;
    value = Object(std::make_move_iterator(members.begin()), std::make_move_iterator(members.end()));
    return true;
  }

  bool read_string(std::string& text) {
    const char* const start = at_;
    bool is_plain = true;
    for (++at_; at_ != end_ && *at_ != '"'; ++at_) {
      const auto byte = static_cast<unsigned char>(*at_);
      if (byte >= ' ' && byte < 0x80 && byte != '\\') continue;
      is_plain = false;
      if (byte == '\\' && ++at_ == end_) return false;
    }
    if (at_ == end_) return false;
    ++at_;
    if (is_plain) {
      text.assign(start + 1, at_ - 1);
    } else {
      text = parse_scalar_({start, at_}).as_string();
    }
    return true;
  }

  bool read_word(Value& value) {
    const auto is_in_word = [](char c) {
      return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || c == '-' || c == '+' || c == '.' || c == 'E';
    };
    const char* const start = at_;
    at_ = std::find_if_not(at_, end_, is_in_word);
    const std::string_view word(start, at_);
    if (word.empty()) return false;
    std::int64_t whole = 0;
    const auto [stop, error] = std::from_chars(start, at_, whole);
    const bool has_leading_zero = word.size() > 1 && (word[0] == '0' || word.starts_with("-0"));
    if (error == std::errc{} && stop == at_ && !has_leading_zero) {
      value = whole;
    } else {
      value = word == "true" || word == "false" ? Value(word == "true") : parse_scalar_(word);
    }
    return true;
  }

  const char* at_;
  const char* end_;
  Value (*parse_scalar_)(std::string_view);
  std::int64_t values_ = 0;
  // By depth. They are reused, so that each object is allocated once.
  std::vector<Object> open_objects_ = std::vector<Object>(kMaxDepth);
};

}  // namespace

std::optional<Value> parse_quickly(std::string_view text, Value (*parse_scalar)(std::string_view)) {
  Value value;
  if (!QuickParser(text, parse_scalar).read_document(value)) return std::nullopt;
  return value;
}

}  // namespace assay::json
