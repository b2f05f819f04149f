#include "evidence/record/catalogue/template.hpp"

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

// The first `wanted` outside any braces, or the end.
std::size_t find_outside_braces(std::string_view text, char wanted) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == wanted && depth == 0) return at;
    if (text[at] == '\\') {
      ++at;
    } else {
      depth += static_cast<int>(text[at] == '{') - static_cast<int>(text[at] == '}');
    }
  }
  return text.size();
}

// Removes and returns what stands before the next bar.
std::string_view take_branch(std::string_view& text) {
  const std::size_t bar = find_outside_braces(text, '|');
  const std::string_view branch = text.substr(0, bar);
  text.remove_prefix(std::min(bar + 1, text.size()));
  return branch;
}

class TemplateFiller {
 public:
  TemplateFiller(const json::Value& figures, const NumberFormats& formats, const TemplateSource& source)
      : figures_(figures), formats_(formats), source_(source) {}

  std::string fill(std::string_view text) const {
    std::string filled;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '{') {
        filled += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
        continue;
      }
      const std::string_view rest = text.substr(at + 1);
      const std::size_t length = find_outside_braces(rest, '}');
      if (length == rest.size()) throw Error("a brace is not closed in \"{}\"", text);
      filled += expand(rest.substr(0, length));
      at += length + 1;
    }
    return filled;
  }

 private:
  std::string expand(std::string_view field) const {
    const std::size_t mark = std::min(field.find_first_of("?=|"), field.size());
    const std::string_view name = field.substr(0, mark);
    std::string_view rest = field.substr(std::min(mark + 1, field.size()));
    if (field.substr(mark).starts_with('?')) return fill(branch_by_presence(name, rest));
    if (field.substr(mark).starts_with('=')) return fill(branch_by_text(name, rest));

    json::Value value = name.empty() ? figures_ : figures_.at(name);
    while (!rest.empty()) value = filtered(value, take_branch(rest));
    return value.is_number() ? formats_.whole(value.as_integer()) : value.as_string();
  }

  std::string_view branch_by_presence(std::string_view name, std::string_view branches) const {
    const json::Value* figure = figures_.find(name);
    const std::string_view then = take_branch(branches);
    return figure != nullptr && (!figure->is_bool() || figure->as_bool()) ? then : branches;
  }

  std::string_view branch_by_text(std::string_view name, std::string_view cases) const {
    const json::Value* figure = figures_.find(name);
    while (!cases.empty()) {
      const std::string_view each = take_branch(cases);
      const std::string_view key = each.substr(0, each.find(':'));
      if (key.size() == each.size()) throw Error("the case \"{}\" has no colon", each);
      if (key == "*" || (figure != nullptr && key == figure->as_string())) return each.substr(key.size() + 1);
    }
    return {};
  }

  json::Value filtered(const json::Value& value, std::string_view filter) const {
    const std::string_view name = filter.substr(0, filter.find(' '));
    const std::string_view argument = filter.substr(std::min(name.size() + 1, filter.size()));
    if (!value.is_array()) return single_filtered(value, name, argument);
    if (name == "most" || name == "first" || name == "join") return list_filtered(value, name, argument);
    json::Array items;
    for (const json::Value& item : value.as_array())
      items.emplace_back(single_filtered(item, name, argument));
    return items;
  }

  static json::Value list_filtered(const json::Value& list, std::string_view filter,
                                   std::string_view argument) {
    std::vector<std::string> items;
    for (const json::Value& item : list.as_array()) items.push_back(item.as_string());
    if (filter == "join") return join(items, argument);
    const std::size_t more = items.size() - std::min(items.size(), size_in(argument));
    items.resize(items.size() - more);
    if (filter == "first") return join(items, ", ") + (more > 0 ? " and others" : "");
    if (more > 0) items.push_back(fmt::format("and {} more", more));
    return json::Array(items.begin(), items.end());
  }

  std::string single_filtered(const json::Value& value, std::string_view filter,
                              std::string_view argument) const {
    if (filter == "say") {
      const std::string_view id = argument.empty() ? value.at("code").as_string() : argument;
      return fill_template(source_(id), value, formats_, source_);
    }
    if (filter == "printable") return printable(value.as_string());
    if (filter == "name" && formats_.name != nullptr)
      return formats_.name(value.as_string(), size_in(argument));
    if (filter == "cut" || filter == "name") return abbreviate(value.as_string(), size_in(argument));
    if (filter == "file") return value.as_string().substr(value.as_string().rfind('/') + 1);
    if (filter == "of") {
      const std::string plain = counted(value.as_integer(), argument);
      return formats_.whole(value.as_integer()) + plain.substr(plain.find(' '));
    }
    if (filter != "value") return number_as(filter, value.as_number());
    const bool has_plus = figures_.find("signed") != nullptr && value.as_number() >= 0;
    return (has_plus ? "+" : "") + number_as(figures_.at("unit").as_string(), value.as_number());
  }

  std::string number_as(std::string_view format, double number) const {
    if (format == "ns") return formats_.ns(number);
    if (format == "bytes") return formats_.bytes(number);
    if (format == "count") return formats_.count(number);
    if (format == "change") return formats_.change(number);
    if (format == "percent") return fmt::format("{:.1f}%", number);
    if (format == "g") return fmt::format("{:g}", number);
    const int digits = format.size() == 3 && format[0] == '.' ? format[1] - '0' : -1;
    if (digits < 0 || digits > 9 || (format[2] != 'f' && format[2] != 'g'))
      throw Error("there is no filter \"{}\"", printable(format));
    return format[2] == 'f' ? fmt::format("{:.{}f}", number, digits) : fmt::format("{:.{}g}", number, digits);
  }

  static std::size_t size_in(std::string_view argument) {
    const auto size = parse_integer(argument);
    if (!size || *size < 1) throw Error("\"{}\" is no size", argument);
    return *size;
  }

  const json::Value& figures_;
  const NumberFormats& formats_;
  const TemplateSource& source_;
};

}  // namespace

std::string fill_template(std::string_view text, const json::Value& figures, const NumberFormats& formats,
                          const TemplateSource& source) {
  return TemplateFiller(figures, formats, source).fill(text);
}

}  // namespace assay
