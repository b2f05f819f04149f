#pragma once

// The frame of a self-contained HTML file.

#include <string>
#include <string_view>

#include "evidence/base/json/value.hpp"

namespace assay {

// Text that is safe between tags and in a quoted attribute.
std::string html_text(std::string_view text);

// A <script> element that holds `value` as data, under this id.
std::string html_data(std::string_view id, const json::Value& value);

// The file evidence/report/html/assets/<name>, which is embedded at build time.
std::string_view report_asset(std::string_view name);

// The embedded files whose names end so, one after the other.
std::string report_assets_ending(std::string_view suffix);

// A whole page with every embedded style sheet. It may load nothing, and run no script but `script`.
std::string html_page(std::string_view title, std::string_view body, std::string_view script);

}  // namespace assay
