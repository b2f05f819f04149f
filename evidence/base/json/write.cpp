#include <algorithm>
#include <cmath>

#include "evidence/base/error.hpp"
#include "evidence/base/json/value.hpp"
#include "evidence/base/text.hpp"

namespace assay::json {
namespace {

bool is_container(const Value& value) { return value.is_array() || value.is_object(); }

class Writer {
 public:
  explicit Writer(Layout layout) : indented_(layout == Layout::indented) {}

  std::string finish(const Value& root) {
    value(root, 0);
    return std::move(text_ += '\n');
  }

 private:
  void value(const Value& item, int depth) {
    if (item.is_object()) return object(item.as_object(), depth);
    if (item.is_array()) return array(item.as_array(), depth);
    if (item.is_string()) return string(item.as_string());
    if (item.is_integer()) {
      text_ += std::to_string(item.as_integer());
    } else if (item.is_number()) {
      if (!std::isfinite(item.as_number())) throw Error("a figure is not finite, and JSON cannot hold it");
      text_ += fmt::format("{}", item.as_number());
    } else {
      text_ += item.is_null() ? "null" : item.as_bool() ? "true" : "false";
    }
  }

  void object(const Object& members, int depth) {
    text_ += '{';
    for (const auto& member : members) {
      if (&member != members.data()) text_ += ',';
      new_line(depth + 1);
      string(member.first);
      text_ += indented_ ? ": " : ":";
      value(member.second, depth + 1);
    }
    if (!members.empty()) new_line(depth);
    text_ += '}';
  }

  void array(const Array& items, int depth) {
    const bool one_line = std::none_of(items.begin(), items.end(), is_container);
    text_ += '[';
    for (const auto& item : items) {
      if (&item != items.data()) text_ += one_line && indented_ ? ", " : ",";
      if (!one_line) new_line(depth + 1);
      value(item, depth + 1);
    }
    if (!one_line) new_line(depth);
    text_ += ']';
  }

  void string(std::string_view bytes) {
    text_ += '"';
    for (const char c : valid_utf8(bytes)) {
      if (c == '\n') {
        text_ += "\\n";
      } else if (static_cast<unsigned char>(c) < 0x20) {
        text_ += fmt::format("\\u{:04x}", static_cast<int>(c));
      } else {
        if (c == '"' || c == '\\') text_ += '\\';
        text_ += c;
      }
    }
    text_ += '"';
  }

  void new_line(int depth) {
    if (indented_) text_.append("\n").append(2 * depth, ' ');
  }

  bool indented_;
  std::string text_;
};

}  // namespace

std::string write(const Value& value, Layout layout) { return Writer(layout).finish(value); }

}  // namespace assay::json
