#include "evidence/report/html/html_page.hpp"

#include <array>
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

std::string html_data(std::string_view id, const json::Value& value) {
  // Without a `<`, nothing in the data can close the element or open a comment.
  const std::string data = replace_all(json::write(value, json::Layout::compact), "<", "\\u003c");
  return fmt::format("<script type=\"application/json\" id=\"{}\">{}</script>\n", html_text(id), trim(data));
}

std::string_view report_asset(std::string_view name) {
  for (const Asset& asset : kAssets) {
    if (asset.name == name) return asset.content;
  }
  throw Error("this build of Assay lacks the report's {}", name);
}

std::string report_assets_ending(std::string_view suffix) {
  std::string joined;
  for (const Asset& asset : kAssets) {
    if (asset.name.ends_with(suffix)) joined += asset.content;
  }
  return joined;
}

std::string html_page(std::string_view title, std::string_view body, std::string_view script) {
  return fill_template(report_asset("page.html"), {{"title", html_text(title)},
                                                   {"style", report_assets_ending(".css")},
                                                   {"script_hash", script_hash(script)},
                                                   {"body", body},
                                                   {"script", script}});
}

}  // namespace assay
