#pragma once

// The frame of a self-contained HTML file.

#include <string>
#include <string_view>

#include "evidence/base/json/value.hpp"
#include "evidence/report/names.hpp"

namespace assay {

// Text that is safe between tags and in a quoted attribute.
std::string html_text(std::string_view text);

// A headline with its first letter, which is ASCII, in upper case.
std::string as_heading(std::string text);

// A name as code, shortened to `width`. With a script, the whole name is one gesture away.
std::string name_html(std::string_view name, std::size_t width, NameKind kind);

// A <script> element that holds `value` as data, under this id.
std::string html_data(std::string_view id, const json::Value& value);

// A whole page with every embedded style sheet. It may load nothing, and runs only the files of assets/ whose
// names end as `scripts` do, in that order, after those that all pages share.
std::string html_page(std::string_view title, std::string_view body,
                      std::initializer_list<std::string_view> scripts);

}  // namespace assay
