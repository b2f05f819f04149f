#include "evidence/report/html/html_page.hpp"

#include <array>
#include <cctype>
#include <charconv>
#include <map>

#include "evidence/base/error.hpp"
#include "evidence/base/json/base64.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

struct Asset {
  std::string_view name;
  std::string_view content;
};

constexpr std::array kAssets{
#include "report_assets.inc"
};

std::string assets_ending(std::string_view suffix) {
  std::string joined;
  for (const Asset& asset : kAssets) {
    if (asset.name.ends_with(suffix)) joined += asset.content;
  }
  if (joined.empty()) throw Error("this build of Assay lacks the report's {}", suffix);
  return joined;
}

std::string script_hash(std::string_view script) {
  const std::string hex = sha256(script);
  std::string bytes;
  for (std::size_t at = 0; at < hex.size(); at += 2) {
    unsigned char byte = 0;
    std::from_chars(&hex[at], &hex[at] + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return to_base64(bytes);
}

// Each {{name}} in the template is replaced once; what is put in is not searched again.
std::string fill_template(std::string_view rest, const std::map<std::string_view, std::string_view>& values) {
  std::string page;
  for (std::size_t open = rest.find("{{"); open != std::string_view::npos; open = rest.find("{{")) {
    const std::size_t close = rest.find("}}", open);
    page.append(rest.substr(0, open)).append(values.at(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 2);
  }
  return page.append(rest);
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    escaped += contains("<>&\"'", std::string_view(&c, 1)) ? fmt::format("&#{};", static_cast<int>(c))
                                                           : std::string(1, c);
  }
  return escaped;
}

std::string as_heading(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

std::string name_html(std::string_view name, std::size_t width, NameKind kind) {
  const std::string shown = html_text(short_name(name, width, kind));
  const std::string whole = html_text(name);
  return fmt::format("<code{}>{}</code>", shown == whole ? "" : " title=\"" + whole + "\"", shown);
}

std::string html_data(std::string_view id, const json::Value& value) {
  // Without a `<`, nothing in the data can close the element or open a comment.
  const std::string data = replace_all(json::write(value, json::Layout::compact), "<", "\\u003c");
  return fmt::format("<script type=\"application/json\" id=\"{}\">{}</script>\n", html_text(id), trim(data));
}

std::string html_page(std::string_view title, std::string_view body,
                      std::initializer_list<std::string_view> scripts) {
  std::string script;
  for (const char* shared : {"elements.js", "readout.js", "names.js", "scales.js", "listing.js"})
    script += assets_ending(shared);
  for (const std::string_view own : scripts) script += assets_ending(own);
  return fill_template(assets_ending("page.html"), {{"title", html_text(title)},
                                                    {"style", assets_ending(".css")},
                                                    {"script_hash", script_hash(script)},
                                                    {"body", body},
                                                    {"script", script}});
}

}  // namespace assay
